# A runtime whose unit signals all its processes is not restarted unasked.
cp /usr/bin/sleep /usr/bin/containerd-shim-runc-v2
script /usr/bin/k3s 'containerd-shim-runc-v2 infinity & echo $! >/run/shim' 'exec sleep infinity'
drop_in k3s program '[Service]' ExecStart= ExecStart=/usr/bin/k3s && restart k3s
shim=$(</run/shim)
! host-proxy set "${site[@]}" && grep -q -e --stop-containers /run/said && kill -0 "$shim" || short "the shim was ended unasked"
