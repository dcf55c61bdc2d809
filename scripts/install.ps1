# Installs Margent into an environment of its own, connects the hosts and shows a demo.
# Run it again to update. --allow-tools and --no-allow-tools go to `margent install`.
$ErrorActionPreference = 'Stop'
. (Join-Path $PSScriptRoot 'python.ps1')

$options = @($args)
if ($options | Where-Object { $_ -cnotin '--allow-tools', '--no-allow-tools' }) {
    [Console]::Error.WriteLine('Usage: scripts\install.ps1 [--allow-tools | --no-allow-tools]')
    exit 2
}

$environment = Join-Path $env:LOCALAPPDATA 'margent/venv'
$links = Join-Path $env:LOCALAPPDATA 'margent/bin'
$margent = Join-Path $environment 'Scripts/margent.exe'

Write-Output "Installing Margent into $environment"
if (Test-Program $margent '--version') {
    # Windows replaces no file of a program that is running.
    Invoke-Checked $margent service stop | Out-Null
} else {
    New-Environment $environment
}
Install-Into $environment (Split-Path $PSScriptRoot)
Set-Launcher $environment
& (Join-Path $environment 'Scripts/python.exe') '-P' '-m' margent_daemon.search.embeddings.download
if ($LASTEXITCODE) { Write-Output 'Searches go by words alone until you run `margent embed`.' }
[void][IO.Directory]::CreateDirectory($links)
Copy-Item -Force -LiteralPath $margent $links

# A hook may have started the old code again meanwhile.
Invoke-Checked $margent service stop | Out-Null

& $margent install --if-present @options
$status = $LASTEXITCODE
Write-Output ''
Invoke-Checked $margent demo
if ($links -notin ($env:PATH -split [IO.Path]::PathSeparator)) {
    $quoted = $links.Replace("'", "''")
    Write-Output @"

To use ``margent`` by name, put $links on your PATH, then open a new terminal:

    [Environment]::SetEnvironmentVariable('Path', '$quoted;' + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')
"@
}
if ($status) {
    [Console]::Error.WriteLine("`nNo host was connected: see above, then run ``margent install``.")
}
exit $status
