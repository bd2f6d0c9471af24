# With a read-only /usr, the CA goes where Flatcar has it. This is a stand-in for its update-ca-certificates.
rm -r /etc/ssl/certs/* /usr/local/share/ca-certificates && cp /run/sites/factory-ca.pem /etc/ssl/certs/factory.pem
script /usr/sbin/update-ca-certificates 'cat /etc/ssl/certs/*.pem >/etc/ssl/certs/ca-certificates.crt' && update-ca-certificates
mount --bind -o ro /usr /usr && restart containerd && remember
must set "${site[@]}"
works_on site
undo_to_factory 1
