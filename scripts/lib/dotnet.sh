# shellcheck shell=bash
# The .NET SDK.

# Puts version 10 or later on the PATH, from conda-forge if there is none.
use_dotnet() {
  local prefix
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
  if have dotnet && [[ $(dotnet --list-sdks) =~ (^|$'\n')[1-9][0-9]\. ]]; then return; fi
  prefix=$(conda_prefix dotnet 'dotnet-sdk=10' 'dotnet-runtime=10') || return
  export DOTNET_ROOT=$prefix/lib/dotnet PATH=$prefix/lib/dotnet:$PATH
}

# TorchSharp's native code needs the C++ runtime of GCC 13.2, which Debian 12 lacks.
use_runtime_for_torchsharp() {
  local prefix
  ! grep -qs GLIBCXX_3.4.32 "$(c++ -print-file-name=libstdc++.so.6)" || return 0
  prefix=$(conda_prefix libstdcxx 'libstdcxx>=14') || return
  export LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Prints a `dotnet` that runs programs on .NET 8.
dotnet_8() {
  local prefix
  prefix=$(conda_prefix dotnet8 'dotnet-runtime=8') && echo "$prefix/lib/dotnet/dotnet"
}

# Puts on the PATH `mono`, `mono-boehm`, whose collector is Unity's, and `csc`, whose language is Unity's C# 9.
use_mono() {
  local prefix
  prefix=$(conda_prefix mono 'mono=6.12.0.199') || return
  export PATH=$prefix/bin:$PATH
}

# dotnet_under_wine PROGRAM [ARGUMENT...], after use_wine. With its double mapping of code, .NET 10 crashes under Wine 8
# in programs that use many threads.
dotnet_under_wine() { DOTNET_EnableWriteXorExecute=0 wine "$@"; }
