# A job that ends by itself neither fails a set nor runs again. A daemon that dies with the runtime is started again.
script /usr/bin/backup 'echo run >>/run/runs' 'sleep 4'
put /etc/systemd/system/backup.service '[Service]' ExecStart=backup
put /etc/systemd/system/short.service '[Unit]' Requires=k3s.service '[Service]' 'ExecStart=sleep 4'
script /usr/bin/client 'tail --pid=$(systemctl show -P MainPID containerd) -s 0.1 -f /dev/null; exit 1'
put /etc/systemd/system/client.service '[Service]' ExecStart=client
systemctl daemon-reload && systemctl start backup short client
must set "${site[@]}"
steady client
[[ $(</run/runs) == run ]] || short "the job has run twice"
