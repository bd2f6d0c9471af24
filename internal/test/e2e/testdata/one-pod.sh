# Installs the chart's one pod beside Nodes that run none, and asks Prometheus for the CPU by zone. Then adds the DaemonSet.
image=$1 chart=$2 config=$3 query=$4
release=cloud-provider-exporter
kubectl config set-context --current --namespace=monitoring
kubectl create namespace monitoring
kubectl label namespace monitoring pod-security.kubernetes.io/enforce=restricted
kubectl label node node-1 topology.kubernetes.io/zone=zone-1
for n in 2 3; do
  ip addr add 203.0.113.$n/32 dev lo
  kubectl create -f - <<YAML
apiVersion: v1
kind: Node
metadata: {name: node-$n, labels: {topology.kubernetes.io/zone: zone-$n, kubernetes.io/os: windows}}
status: {addresses: [{type: InternalIP, address: 203.0.113.$n}]}
YAML
done
node_exporter --collector.disable-defaults --collector.cpu --collector.uname >/dev/null 2>&1 &
prometheus3 --config.file="$config" --storage.tsdb.path=/run/prometheus >/dev/null 2>&1 &

ask() { curl -s --noproxy '*' http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1"; }
# Each zone has a row, and no machine is without one.
zones_are_known() { [ "$(ask "sort_desc($query)" | grep -o '"metric":{[^}]*}' | sort | tr -dc '0-9{')" = '{1{2{3' ]; }
may_list() { kubectl auth can-i list nodes --as "system:serviceaccount:monitoring:$1" 2>/dev/null; }

ctr images import --snapshotter native "$image"
helm install $release "$chart" --set scope=cluster --set 'extraArgs={--metadata.endpoint=http://127.0.0.1:1,--path.sysfs=/none}'
kubectl rollout status deployment/$release --timeout=3m
eventually zones_are_known
test "$(kubectl get pods -o name | wc -l)" = 1

helm upgrade $release "$chart" --reuse-values --set scope=both
kubectl rollout status deployment/$release-cluster --timeout=3m
kubectl rollout status daemonset/$release --timeout=3m
may_list $release-cluster
not may_list $release
both_are_scraped() { ask "count(cloud_provider_instance_info) == 2 and on () cloud_provider_nodes_sync_success{pod=~'$release-cluster.*'} == 1" | grep '"value"'; }
eventually both_are_scraped
sleep 3
zones_are_known
echo "Every zone has its CPU."
