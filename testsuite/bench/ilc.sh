# Microsoft's ilc, the peer of the benchmarks.
# shellcheck shell=bash disable=SC2034,SC2154

ilc_package=runtime.linux-x64.Microsoft.DotNet.ILCompiler
ilc=$(package_folder "$ilc_package")/tools/ilc

# ilc_arguments ASSEMBLY ARCHITECTURE CPU
# What `dotnet publish` passes for PublishAot with OptimizationPreference=Speed and InvariantGlobalization.
ilc_arguments() {
    local switches
    mapfile -t switches < <(sed -n 's/^SWITCH("\(.*\)", \(.*\))$/\1=\2/p' "$root/aotc/sdk_switches.def")
    switches+=(System.Globalization.{Invariant,PredefinedCulturesOnly}"=true")
    switches+=("System.Linq.Enumerable.IsSizeOptimized=false")
    printf '%s\n' "$1" -o:program.o --targetos:linux "--targetarch:$2" --Ot "--instruction-set:$3" \
        --initassembly:System.Private.{CoreLib,StackTraceMetadata,TypeLoader,Reflection.Execution} \
        --directpinvoke:System.{,IO.Compression.,Net.Security.}Native \
        --directpinvoke:System.Security.Cryptography.Native.OpenSsl \
        "${switches[@]/#/--feature:}" "${switches[@]/#/--runtimeknob:}" "--runtimeknob:RUNTIME_IDENTIFIER=linux-$2" \
        --generateunmanagedentrypoints:System.Private.CoreLib,HIDDEN \
        --stacktracedata --scanreflection --resilient --methodbodyfolding:generic --notrimwarn --noaotwarn
    printf -- '-r:%s\n' "$(package_folder "$pack_prefix.linux-$2")/runtimes/linux-$2"/{native,lib/net10.0}/*.dll
}
