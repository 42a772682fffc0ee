# Microsoft's ilc, the peer of the benchmarks.
# shellcheck shell=bash disable=SC2034,SC2154

ilc_package=runtime.linux-x64.Microsoft.DotNet.ILCompiler
ilc=$(package_folder "$ilc_package")/tools/ilc

# ilc_arguments ASSEMBLY ARCHITECTURE CPU [default]
# What `dotnet publish` passes for PublishAot with InvariantGlobalization and, unless `default` is given,
# OptimizationPreference=Speed and IlcDehydrate=false, with which programs start soonest.
ilc_arguments() {
    local switches level=(--Ot) small_linq=false
    [[ ${4:-} != default ]] || level=(-O --dehydrate) small_linq=true
    mapfile -t switches < <(sed -n 's/^SWITCH("\(.*\)", \(.*\))$/\1=\2/p' "$root/aotc/sdk_switches.def")
    switches+=(System.Globalization.{Invariant,PredefinedCulturesOnly}"=true")
    switches+=("System.Linq.Enumerable.IsSizeOptimized=$small_linq")
    printf '%s\n' "$1" -o:program.o --targetos:linux "--targetarch:$2" "${level[@]}" "--instruction-set:$3" \
        --initassembly:System.Private.{CoreLib,StackTraceMetadata,TypeLoader,Reflection.Execution} \
        --directpinvoke:System.{,IO.Compression.,Net.Security.}Native \
        --directpinvoke:System.Security.Cryptography.Native.OpenSsl \
        "${switches[@]/#/--feature:}" "${switches[@]/#/--runtimeknob:}" "--runtimeknob:RUNTIME_IDENTIFIER=linux-$2" \
        --generateunmanagedentrypoints:System.Private.CoreLib,HIDDEN \
        --stacktracedata --scanreflection --resilient --methodbodyfolding:generic --notrimwarn --noaotwarn
    printf -- '-r:%s\n' "$(package_folder "$pack_prefix.linux-$2")/runtimes/linux-$2"/{native,lib/net10.0}/*.dll
    find "${1%/*}" -maxdepth 1 -name '*.dll' ! -path "$1" -printf '-r:%p\n' | sort
}

# What links its object with the same runtime and collector that aotc links.
ilc_link_arguments() {
    local native
    native=$(package_folder "$pack_package")/runtimes/linux-x64/native
    printf '"%s"\n' program.o -o program -fuse-ld=lld-19 -pie -lm \
        -Wl,--gc-sections,-znostart-stop-gc,--eh-frame-hdr,-zrelro,-znow,--strip-debug \
        "$native"/lib{bootstrapper.o,System.{,IO.Compression.,Net.Security.}Native.a} \
        "$native"/lib{System.Security.Cryptography.Native.OpenSsl,Runtime.{WorkstationGC,VxsortDisabled}}.a \
        "$native"/lib{{eventpipe,standalonegc}-disabled,aotminipal,stdc++compat,z,brotli{enc,dec,common}}.a
}

# input_for_ilc ASSEMBLY: prints the path of a copy here that ilc takes, as it finds no entry point in a file that is
# flagged as a library.
input_for_ilc() {
    local copy=$PWD/ilc-il/${1##*/} flags
    cp -rT "${1%/*}" ilc-il
    flags=$(($(od -An -tu4 -j60 -N4 "$1") + 23))
    printf '\0' | dd of="$copy" bs=1 seek="$flags" conv=notrunc status=none
    echo "$copy"
}
