#Requires -Version 5.1
<#
.SYNOPSIS
Changes the proxy of an AKS Edge Essentials machine.

.DESCRIPTION
Copies the Linux build of cloud_provider_exporter and your files into the Linux VM, runs its command
host-proxy there, and removes the copies. It then sets the proxy of this host's Azure Arc agent, if there
is one, and prints the command for the cluster's Arc agents. If anything fails, the machine is put back.

Run it as an administrator, from the folder of the release's .zip. It downloads nothing.

This script is part of cloud_provider_exporter. It is not Microsoft's, and has not run on AKS Edge Essentials.

.PARAMETER ProxyFile
A proxy.env or an aksedge-config.json. One that sets no proxy means direct.

.PARAMETER CAFile
The CA certificate of a proxy that inspects TLS.

.PARAMETER Url
The URLs that must be reachable through the new proxy before anything changes. The default is Microsoft's image registry.

.PARAMETER ConfigFile
A file with connectivity_urls, such as arc-connectivity.yml, instead of -Url.

.PARAMETER NoCheck
Go on without trying a URL.

.PARAMETER Undo
Bring back the state before the last change. The host's Arc agent gets the proxy that the VM goes back to.

.EXAMPLE
.\Set-AksEdgeProxy.ps1 -ProxyFile proxy.env -CAFile site-ca.pem -WhatIf

.EXAMPLE
.\Set-AksEdgeProxy.ps1 -Undo
#>
[CmdletBinding(SupportsShouldProcess = $true, DefaultParameterSetName = 'Set')]
param(
    [Parameter(ParameterSetName = 'Set', Mandatory = $true, Position = 0)] [string] $ProxyFile,
    [Parameter(ParameterSetName = 'Set')] [string] $CAFile,
    [Parameter(ParameterSetName = 'Set')] [string[]] $Url = 'https://mcr.microsoft.com',
    [Parameter(ParameterSetName = 'Set')] [string] $ConfigFile,
    [Parameter(ParameterSetName = 'Set')] [switch] $NoCheck,
    [Parameter(ParameterSetName = 'Undo', Mandatory = $true)] [switch] $Undo
)

$ErrorActionPreference = 'Stop'

$action = if ($Undo) { 'Bring back the earlier proxy' } else { "Set the proxy of $ProxyFile" }
$dryRun = -not $PSCmdlet.ShouldProcess('the Linux VM', $action)
if ($dryRun -and -not $WhatIfPreference) { return }
# A dry run needs the copies too, and must remove them.
$WhatIfPreference = $false

$id = [guid]::NewGuid().ToString('N')
$staging = "/home/aksedge-user/host-proxy-$id"
# A home directory may not allow programs to run, and /usr is read-only.
$program = "/var/lib/host-proxy-$id"

# A command goes through SSH and a shell, so it holds no text of the user's: that travels in files.
function Invoke-InVM([string] $Command) {
    Invoke-AksEdgeNodeCommand -NodeType Linux -command $Command
}

function Copy-ToVM([string] $Path, [string] $Name) {
    Copy-AksEdgeNodeFile -NodeType Linux -FromFile (Convert-Path -LiteralPath $Path) -ToFile "$staging/$Name" -PushFile | Out-Null
    "$staging/$Name"
}

# Prints the output and returns it. The cmdlet would throw on a failure, and the output would be lost.
function Invoke-HostProxy([string] $Arguments) {
    $output = (Invoke-InVM "sudo $program host-proxy $Arguments 2>&1 && echo host-proxy-succeeded || true") -join "`n"
    Write-Host ($output -replace 'host-proxy-succeeded')
    if ($output -notmatch 'host-proxy-succeeded') { throw 'host-proxy failed in the Linux VM. The lines above say why.' }
    $output
}

# An aide-userconfig.json may only name the file that has the proxy.
function Resolve-ProxyFile([string] $Path) {
    $text = Get-Content -LiteralPath $Path -Raw
    if ($text -notmatch '"AksEdgeConfigFile"') { return $Path }
    try { $config = $text | ConvertFrom-Json } catch { return $Path } # host-proxy names the line, and quotes no secret
    if ($config.AksEdgeConfig -or -not $config.AksEdgeConfigFile) { return $Path }
    [IO.Path]::Combine((Split-Path (Convert-Path -LiteralPath $Path)), $config.AksEdgeConfigFile)
}

function Copy-Urls {
    $file = [IO.Path]::GetTempFileName()
    try {
        [IO.File]::WriteAllText($file, (ConvertTo-Json @{ connectivity_urls = @($Url) }))
        Copy-ToVM $file 'config.yml'
    } finally {
        Remove-Item -LiteralPath $file -Confirm:$false
    }
}

# Copies the files, and returns the arguments that name them.
function Get-SetArguments {
    $config = if ($ConfigFile) { Copy-ToVM $ConfigFile 'config.yml' } else { Copy-Urls }
    $arguments = "set --config.file=$config --proxy.file=$(Copy-ToVM (Resolve-ProxyFile $ProxyFile) 'proxy.env')"
    if ($CAFile) { $arguments += " --tls.ca-file=$(Copy-ToVM $CAFile 'ca.pem')" }
    if ($NoCheck) { $arguments += ' --no-check' }
    $arguments
}

function Find-ArcAgent {
    # The PATH of a shell that was open when the agent was installed does not have it.
    Get-Command azcmagent, "$env:ProgramFiles/AzureConnectedMachineAgent/azcmagent.exe" -ErrorAction SilentlyContinue | Select-Object -First 1
}

# $Output is host-proxy's, whose line for az has the proxy with a placeholder for its password.
function Set-ArcAgentProxy($Agent, [string] $Output) {
    if ($Output -match "--proxy-https '(\w+://)(USER:PASSWORD@)?([^']+)'") {
        $arguments = 'config', 'set', 'proxy.url', ($Matches[1] + $Matches[3])
        if ($Matches[2]) {
            Write-Warning "The Arc agent on this host cannot send a proxy password. Have the proxy admit this host's address without one."
        }
        Write-Warning 'The Arc agent on this host takes no list of hosts to reach directly, so NO_PROXY does not apply to it.'
    } elseif ($Output -match '--disable-proxy') {
        $arguments = 'config', 'clear', 'proxy.url'
    } else {
        return
    }
    if ($dryRun) {
        Write-Host "What if: azcmagent $arguments"
        return
    }
    Write-Host "azcmagent $arguments"
    $global:LASTEXITCODE = 0
    & $Agent $arguments
    if ($LASTEXITCODE -ne 0) { throw "azcmagent exited with $LASTEXITCODE." }
}

if (-not (Get-Command Invoke-AksEdgeNodeCommand -ErrorAction SilentlyContinue)) {
    throw 'The module AksEdge is not installed. Run this on the Windows host of AKS Edge Essentials.'
}
Invoke-InVM "mkdir -p -m 700 $staging" | Out-Null
try {
    $linuxBuild = Copy-ToVM (Join-Path $PSScriptRoot 'cloud_provider_exporter-linux-amd64') 'program'
    Invoke-InVM "sudo install -m 700 $linuxBuild $program" | Out-Null
    $arguments = if ($Undo) { 'undo' } else { Get-SetArguments }
    if ($dryRun) { $arguments += ' --dry-run' }
    $output = Invoke-HostProxy $arguments

    $agent = Find-ArcAgent
    try {
        if ($agent) { Set-ArcAgentProxy $agent $output }
    } catch {
        if (-not $Undo -and $output -match '(?m)^(add|change|remove) ') {
            Write-Host 'The Arc agent could not be changed, so the Linux VM is put back.'
            Invoke-HostProxy 'undo' | Out-Null
        }
        throw
    }
    if ($CAFile) {
        Write-Warning "Only the Linux VM gets the CA. For Windows and its Arc agent, run: Import-Certificate -FilePath '$CAFile' -CertStoreLocation Cert:\LocalMachine\Root"
    }
} finally {
    try {
        Invoke-InVM "sudo rm -rf $staging $program" | Out-Null
    } catch {
        Write-Warning "The copy of the proxy file could not be removed from the Linux VM. Remove $staging there."
    }
}
