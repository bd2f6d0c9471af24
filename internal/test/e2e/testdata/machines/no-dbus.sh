# A minimal machine has no D-Bus daemon.
systemctl mask -q --now dbus.socket dbus.service
must set "${site[@]}"
works_on site
