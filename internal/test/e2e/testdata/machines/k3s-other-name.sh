# k3s that was installed under another name gets the proxy, and a backup job of a like name is left alone.
systemctl stop k3s && mv /etc/systemd/system/k3s{,-edge}.service && mv $k3s_env /etc/systemd/system/k3s-edge.service.env
sed -i 's/k3s.service.env/k3s-edge.service.env/' /etc/systemd/system/k3s-edge.service
put /etc/systemd/system/k3s-backup.service '[Service]' Type=oneshot ExecStart=false
systemctl daemon-reload && systemctl start k3s-edge && { systemctl start k3s-backup || true; }
units=(containerd k3s-edge)
must set "${site[@]}"
works_on site
