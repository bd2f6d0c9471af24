# Stand-ins for the cmdlets of AKS Edge Essentials, and for the Arc agent. The VM is the machine that they run on.

function Invoke-AksEdgeNodeCommand([ValidateSet('Linux')] [string] $NodeType, [string] $command, [switch] $ignoreError) {
    if ($command -like 'sudo *') { sh -c $command.Substring(5) } else { runuser -u aksedge-user -- sh -c $command }
    if ($LASTEXITCODE -ne 0 -and -not $ignoreError) { throw "The command exited with $LASTEXITCODE." }
}

function Copy-AksEdgeNodeFile([ValidateSet('Linux')] [string] $NodeType, [string] $FromFile, [string] $ToFile, [switch] $PushFile) {
    if (-not $PushFile) { throw 'Without -PushFile the cmdlet copies from the VM.' }
    install -o aksedge-user -m 644 $FromFile $ToFile
    if ($LASTEXITCODE -ne 0) { throw "The copy exited with $LASTEXITCODE." }
}

function azcmagent {
    if ($env:ARC_FAILS) { sh -c 'exit 3' } else { Set-Content /run/arc-proxy "$($args | ForEach-Object { $_ })" }
}
