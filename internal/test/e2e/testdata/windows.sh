# Runs the program in a console, and then as a service.
name=cloud_provider_exporter
cp "$1" "$WINEPREFIX/drive_c/exporter.exe"
# Wine would otherwise find Linux's /sys.
flags='--metadata.endpoint=http://127.0.0.1:1 --path.sysfs=C:\none'

(wine 'C:\exporter.exe' detect $flags --field=cloud </dev/null || true) | grep -x azure

# Wine prints events instead of storing them, and only from a service manager that was started with this.
wineserver --kill
wineserver --wait
events=$(mktemp -p /run)
wineserver --persistent
WINEDEBUG=+eventlog wine cmd /c exit </dev/null >"$events" 2>&1

wine sc create $name binpath= "C:\\exporter.exe $flags --state.file=C:\\state.json --zone=site-1" </dev/null
wine net start $name </dev/null
eventually serves 'cloud="azure"'
serves 'zone="site-1"'
eventually test -s "$WINEPREFIX/drive_c/state.json"
eventually grep "Starting $name" "$events"
wine reg query "HKLM\\SYSTEM\\CurrentControlSet\\Services\\EventLog\\Application\\$name" </dev/null
wine net stop $name </dev/null
eventually not serves cloud_provider_info
echo the service has stopped
