<#
.SYNOPSIS
Changes the proxy of an AKS Edge Essentials machine.

.DESCRIPTION
Copies host-proxy and your files into the Linux VM, runs it there, and removes the copies. It then sets the
proxy of this host's Azure Arc agent, if there is one, and prints the command for the cluster's Arc agents.

It exits 0 if the machine is as asked, 1 if it is as it was, 2 for a wrong file, and 3 if it is neither as asked
nor as it was. It then says what to run next.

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
Go back one change. The host's Arc agent gets the proxy that the VM goes back to.

.EXAMPLE
.\Set-AksEdgeProxy.ps1 -ProxyFile proxy.env -CAFile site-ca.pem -WhatIf

.EXAMPLE
.\Set-AksEdgeProxy.ps1 -Undo
#>

#Requires -Version 5.1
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

# The names are always the same, so that a run removes what one that was killed has left.
$staging = '/home/aksedge-user/host-proxy-files'
# A home directory may not allow programs to run, and /usr is read-only.
$program = '/var/lib/host-proxy-program'

# A command goes through SSH and a shell, so it holds no text of the user's: that travels in files.
function Invoke-InVM([string] $Command) {
    $global:LASTEXITCODE = 0
    Invoke-AksEdgeNodeCommand -NodeType Linux -command $Command
    if ($LASTEXITCODE -ne 0) { throw "This failed in the Linux VM with the exit code ${LASTEXITCODE}: $Command" }
}

function Remove-Copies {
    Invoke-InVM 'sudo rm -rf /home/aksedge-user/host-proxy-* /var/lib/host-proxy-*' | Out-Null
}

function Copy-ToVM([string] $Path, [string] $Name) {
    $global:LASTEXITCODE = 0
    Copy-AksEdgeNodeFile -NodeType Linux -FromFile (Convert-Path -LiteralPath $Path) -ToFile "$staging/$Name" -PushFile | Out-Null
    if ($LASTEXITCODE -ne 0) { throw "Copying $Path to the Linux VM failed with the exit code $LASTEXITCODE." }
    "$staging/$Name"
}

# Prints host-proxy's text, and returns its report. The same command removes the files, so that no password stays
# if this script is killed meanwhile. It always succeeds: the cmdlet would throw, and the output would be lost.
function Invoke-HostProxy([string] $Arguments) {
    $report = $null
    try {
        $lines = (Invoke-InVM "sudo $program $Arguments --output=json 2>&1; rm -rf $staging; true") -split "`r?`n"
        $lines | Where-Object { -not $_.StartsWith('{') } | Out-Host
        $report = $lines | Where-Object { $_.StartsWith('{') } | Select-Object -Last 1 | ConvertFrom-Json
    } catch {
        Write-Warning "$_"
    }
    if ($report) { return $report }
    Write-Warning 'host-proxy gave no result, so the state of the Linux VM is not known. Run the same command again.'
    [pscustomobject] @{ exit_status = 3 }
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

# Returns the agent's exit code.
function Invoke-ArcAgent([System.Management.Automation.CommandInfo] $Agent, [string[]] $Arguments) {
    # Windows PowerShell would take a line on standard error for a failure.
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 0
    try {
        & $Agent $Arguments | Out-Host
        $LASTEXITCODE
    } catch {
        Write-Warning "$_"
        1
    }
}

# Gives the host's Arc agent the proxy of host-proxy's report, and returns whether it has it.
function Set-ArcAgentProxy([pscustomobject] $Report) {
    $agent = Find-ArcAgent
    if (-not $agent -or $null -eq $Report.proxy) { return $true }
    if ($Report.proxy) {
        $arguments = 'config', 'set', 'proxy.url', $Report.proxy
        if ($Report.has_password) {
            Write-Warning "The Arc agent on this host cannot send a proxy password. Have the proxy admit this host's address without one."
        }
        Write-Warning 'The Arc agent on this host takes no list of hosts to reach directly, so NO_PROXY does not apply to it.'
    } else {
        $arguments = 'config', 'clear', 'proxy.url'
        if ($env:HTTPS_PROXY -or [Environment]::GetEnvironmentVariable('HTTPS_PROXY', 'Machine')) {
            Write-Warning ("This host has the variable HTTPS_PROXY, which applies to the Arc agent once it has no proxy of its own. " +
                "To remove it, run: [Environment]::SetEnvironmentVariable('HTTPS_PROXY', `$null, 'Machine')")
        }
    }
    if ($dryRun) {
        Write-Host "What if: azcmagent $arguments"
        return $true
    }
    Write-Host "azcmagent $arguments"
    $code = Invoke-ArcAgent $agent $arguments
    if ($code -ne 0) { Write-Warning "This failed with the exit code ${code}: azcmagent $arguments" }
    $code -eq 0
}

# Changes the VM and then the agent, and returns the script's exit code.
function Set-Proxy {
    Remove-Copies
    Invoke-InVM "mkdir -m 700 $staging" | Out-Null
    $copy = Copy-ToVM (Join-Path $PSScriptRoot 'host-proxy-linux-amd64') 'program'
    Invoke-InVM "sudo install -m 700 $copy $program" | Out-Null
    $arguments = if ($Undo) { 'undo' } else { Get-SetArguments }
    if ($dryRun) { $arguments += ' --dry-run' }

    $report = Invoke-HostProxy $arguments
    if ($report.exit_status -eq 3) {
        Write-Warning 'Where it says host-proxy undo, run this script with -Undo.'
    }
    if ($report.exit_status -ne 0) { return $report.exit_status }
    if (Set-ArcAgentProxy $report) {
        if ($CAFile) {
            Write-Warning "Only the Linux VM gets the CA. For Windows and its Arc agent, run: Import-Certificate -FilePath '$CAFile' -CertStoreLocation Cert:\LocalMachine\Root"
        }
        return 0
    }
    if ($Undo) {
        Write-Warning 'The Linux VM has gone back, but the Arc agent has not. Run the azcmagent command above. Do not run -Undo again: that goes one change further back.'
        return 3
    }
    if (-not $report.added_undo_step) { return 1 }
    Write-Host 'The Arc agent could not be changed, so the Linux VM is put back.'
    if ((Invoke-HostProxy 'undo').exit_status -eq 0) { return 1 }
    Write-Warning 'The Linux VM could not be put back either. Run the azcmagent command above to go on, or this script with -Undo to go back.'
    3
}

if (-not (Get-Command Invoke-AksEdgeNodeCommand -ErrorAction SilentlyContinue)) {
    throw 'The module AksEdge is not installed. Run this on the Windows host of AKS Edge Essentials.'
}
try {
    $exitCode = Set-Proxy
} finally {
    try {
        Remove-Copies
    } catch {
        Write-Warning "The copies could not be removed from the Linux VM. The next run removes them, or remove $staging there."
    }
}
exit $exitCode
