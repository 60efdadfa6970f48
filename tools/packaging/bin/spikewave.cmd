@rem The spikewave command of a packaged app.
@"%~dp0..\engine\node.exe" "%~dp0..\engine\bin\spikewave.js" %*
@exit /b %errorlevel%
