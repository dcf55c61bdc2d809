# Sets up .venv, then runs the checks and the tests that are meant for Windows.
# Arguments go to pytest, in place of that list.
$ErrorActionPreference = 'Stop'
. (Join-Path $PSScriptRoot 'python.ps1')
Set-Location -LiteralPath (Split-Path $PSScriptRoot)

if (-not (Test-Path .venv/Scripts/uv.exe)) {
    New-Environment .venv
    Install-Into .venv uv
}
Invoke-Checked .venv/Scripts/uv.exe pip install '--quiet' '--python' .venv/Scripts/python.exe `
    '--editable' . '--group' dev
Set-Launcher .venv

$env:PYTHONUTF8 = '1'
# The tests share one copy of the model. This fetches only what is missing.
if (-not $env:MARGENT_MODELS_DIR) { $env:MARGENT_MODELS_DIR = Join-Path $PWD '.models' }
Invoke-Checked .venv/Scripts/python.exe '-m' margent_daemon.search.embeddings.download
Invoke-Checked .venv/Scripts/ruff.exe check .
Invoke-Checked .venv/Scripts/ruff.exe format '--check' .
Invoke-Checked .venv/Scripts/mypy.exe
Invoke-Checked .venv/Scripts/lint-imports.exe
[string[]]$chosen = if ($args) { $args } else { '@tests/windows.txt' }
& .venv/Scripts/pytest.exe @chosen
exit $LASTEXITCODE
