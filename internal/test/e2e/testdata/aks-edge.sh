# Runs Set-AksEdgeProxy.ps1. The directory holds the unpacked .zip, PowerShell, and the stand-ins for Microsoft's cmdlets.
export HOME=/root DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
useradd --create-home aksedge-user
windows() { ./powershell/pwsh -NoProfile -Command ". ./stand-ins.ps1; ./zip/Set-AksEdgeProxy.ps1 $*; exit \$LASTEXITCODE" 2>&1; }
exits() { local status=0; windows "${@:2}" >/run/said || status=$?; cat /run/said; test $status = "$1"; }
nothing_is_left() { find /home/aksedge-user /var/lib -maxdepth 1 -name 'host-proxy-*' | not grep .; }
# As Notepad saves it, under a name that a shell would trip over.
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' /run/sites/site.env; } >'/run/site [1].env'
site="-ProxyFile '/run/site [1].env' -CAFile /run/sites/site-ca.pem"

./powershell/pwsh -NoProfile -Command 'Get-Help ./zip/Set-AksEdgeProxy.ps1' | grep 'Changes the proxy'

# A run that was killed has left a password.
install -D /run/sites/site.env /home/aksedge-user/host-proxy-files/proxy.env
windows "$site -WhatIf" | tee /run/said
grep -q 'What if: azcmagent config set proxy.url' /run/said
not test -e /run/arc-proxy
test "$(pull)" = factory
nothing_is_left

exits 1 -ProxyFile /run/sites/site.env
grep -q 'not trusted' /run/said
nothing_is_left

ARC_FAILS=1 exits 1 "$site"
test "$(pull)" = factory

windows "$site -Url 'https://registry.example.test/v2/?a=1&b=2'" | tee /run/said
test "$(pull)" = site
test "$(cat /run/arc-proxy)" = 'config set proxy.url http://proxy.site.test:8080'
grep -q "az connectedk8s update .*USER:PASSWORD@proxy.site.test:8080.* --proxy-cert" /run/said
grep -q 'cannot send a proxy password' /run/said
not grep tech: /run/said
nothing_is_left

HTTPS_PROXY=host.test:1 exits 0 -ProxyFile /dev/null -NoCheck
grep -q 'has the variable HTTPS_PROXY' /run/said
test "$(cat /run/arc-proxy)" = 'config clear proxy.url'
ARC_FAILS=1 exits 3 -Undo
grep -q 'azcmagent config set proxy.url http://proxy.site.test:8080' /run/said
test "$(pull)" = site

# k3s no longer starts at all, so neither the undo nor its rollback works.
mkdir -p /run/systemd/system/k3s.service.d
printf '[Service]\nRestart=no\nExecStartPre=false\n' >/run/systemd/system/k3s.service.d/broken.conf
exits 3 -Undo
rm -r /run/systemd/system/k3s.service.d

exits 0 -Undo
test "$(pull)" = factory
test "$(cat /run/arc-proxy)" = 'config set proxy.url http://proxy.factory.test:3128'
nothing_is_left
echo the script has undone its change
