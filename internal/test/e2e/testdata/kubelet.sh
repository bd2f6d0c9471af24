# Upgrades the last release's chart to this one, kills the container, and edits the proxy's Secret.
image=$1 chart=$2 old_chart=$3 version=$4
release=cloud-provider-exporter
kubectl config set-context --current --namespace=monitoring
kubectl create namespace monitoring
kubectl label namespace monitoring pod-security.kubernetes.io/enforce=restricted
kubectl label node node-1 topology.kubernetes.io/region=dc1 topology.kubernetes.io/zone=rack-7
kubectl -n kube-system create configmap kubeadm-config --from-literal='ClusterConfiguration=clusterName: plant'
set_proxy() { kubectl create secret generic proxy --from-literal="proxy.env=HTTPS_PROXY=$1" --dry-run=client -o yaml | kubectl apply -f -; }
set_proxy http://127.0.0.1:3128

rolled_out() {
  kubectl rollout status daemonset/$release --timeout=3m
  eventually one_pod
  address=$(kubectl get pods -o 'jsonpath={.items[0].status.podIP}'):19637
  eventually serves 'cluster="plant"'
}
one_pod() { test "$(kubectl get pods -o name | wc -l)" = 1; }

ctr images import --snapshotter native "$image"
values=(--set 'extraArgs={--metadata.endpoint=http://127.0.0.1:1,--path.sysfs=/none}' --set proxy.secretName=proxy --set "image.tag=$version")
helm install $release "$old_chart" "${values[@]}"
rolled_out

# The CA's ConfigMap has lost its key, and the web volume is mounted inside another.
kubectl create configmap ca
kubectl create secret generic web --from-literal=web.yml=
helm upgrade $release "$chart" --reset-then-reuse-values --set 'connectivityURLs={https://127.0.0.1:1},ca.configMapName=ca,web.secretName=web'
rolled_out
serves 'zone="rack-7"'
(kubectl exec daemonset/$release -- cloud_provider_exporter check || true) | grep '^proxy .*127.0.0.1:3128'
kubectl create configmap ca --from-literal=ca.pem=broken --dry-run=client -o yaml | kubectl apply -f -
kubectl annotate pods --all sync=1
eventually serves 'reload_successful 0'
kubectl delete configmap ca
kubectl annotate pods --all --overwrite sync=2
eventually serves 'reload_successful 1'

# With no access to the API, only the state file can give a new container its labels.
eventually sh -c 'grep -q rack-7 /var/lib/kubelet/pods/*/volumes/*/state/state.json'
kubectl delete clusterrolebinding $release.monitoring
kubectl -n kube-system delete rolebinding $release.monitoring
for process in /proc/[0-9]*; do
  if [ "$(readlink "$process/exe")" = /cloud_provider_exporter ]; then kill -KILL "${process#/proc/}"; fi
done
eventually serves 'cloud_provider_detection_success 0'
serves 'cluster="plant"' | grep 'zone="rack-7"'

# The first edit may meet a sync that the restart causes. The second waits a whole period.
eventually kubectl wait --for=condition=Ready --timeout=1s pods --all
took=()
for proxy in http://127.0.0.1:8080 http://127.0.0.1:8081; do
  began=$SECONDS
  set_proxy $proxy
  eventually serves "proxy=\"$proxy\""
  took+=($((SECONDS - began)))
  sleep 2
done
test "$(kubectl get pods -o 'jsonpath={.items[0].status.containerStatuses[0].restartCount}')" = 1
echo "The Secret's two edits reached the exporter after ${took[0]} and ${took[1]} s."
