# Stopping a service that never starts lets set go on.
drop_in k3s online '[Service]' TimeoutStartSec=0 'ExecStartPre=sleep infinity'
systemctl restart --no-block k3s && sleep 0.5
all_or_nothing "${site[@]::3}" --restart.timeout=2s
grep -q 'systemctl stop k3s' /run/said || short "set does not say how to go on"
systemctl stop k3s && units=(containerd) k3s_env=/none
must set "${site[@]}"
works_on site
