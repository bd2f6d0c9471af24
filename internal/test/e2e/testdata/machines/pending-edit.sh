# A failed set leaves k3s with the proxy that it was running with, although its file has had another since.
echo HTTPS_PROXY=http://proxy.other.test:8080 >>$k3s_env
refuses k3s site
all_or_nothing
[[ $changed == false ]] && ! grep -q neither /run/said || short "the set does not end with exit 1"
