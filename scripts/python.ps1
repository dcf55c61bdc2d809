# Read by the other scripts: makes Python environments, with the machine's Python or with uv.

# Runs a program, and stops the script if that fails.
function Invoke-Checked {
    $program, $words = $args
    & $program @(@($words) | Where-Object { $null -ne $_ })
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
}

# Whether a program is there and succeeds. Windows PowerShell takes stderr for a failure.
function Test-Program {
    $ErrorActionPreference = 'Continue'
    $program, $words = $args
    if (-not ($program -and (Get-Command $program -ErrorAction Ignore))) { return $false }
    try { & $program @(@($words) | Where-Object { $null -ne $_ }) *> $null } catch { return $false }
    return $LASTEXITCODE -eq 0
}

# Replaces whatever is in the folder.
function New-Environment($Folder) {
    $isFit = 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))'
    foreach ($python in $env:PYTHON, 'python', 'py', 'python3') {
        if (Test-Program $python '-c' $isFit) {
            Invoke-Checked $python '-m' venv '--clear' $Folder
            return
        }
    }
    if (-not (Test-Program uv '--version')) {
        [Console]::Error.WriteLine(
            'Margent needs Python 3.11 or later, or uv. Install either one and run this again.')
        exit 1
    }
    Invoke-Checked uv venv '--quiet' '--clear' '--no-project' '--python' '>=3.11,<3.15' $Folder
}

# A package that is a folder is built afresh.
function Install-Into($Folder, $Package) {
    $python = Join-Path $Folder 'Scripts/python.exe'
    Invoke-Checked $python '-I' (Join-Path $PSScriptRoot 'packages.py') $Package
}

# Windows runs no plain script, and a batch file would garble arguments.
function Set-Launcher($Folder) {
    $scripts = Join-Path $Folder 'Scripts'
    Copy-Item -Force -LiteralPath "$scripts/margent-cli.exe" "$scripts/margent.exe"
    Remove-Item -ErrorAction Ignore -LiteralPath "$scripts/margent"
}
