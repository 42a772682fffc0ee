# dotnet publish, and aotc build on a project.
# shellcheck shell=bash disable=SC2154,SC2016

# write_aot_csproj PROPERTIES [ITEMS]
write_aot_csproj() {
    write_csproj "<PublishAot>true</PublishAot>$1" "${2:-}" "<Import Project=\"$prefix/share/aotc/msbuild/Aotc.targets\"/>"
}

# NuGet would keep the first Aotc package that it ever saw. This cache has all of the real one's but that.
use_own_nuget_cache() {
    mkdir .nuget
    find "${NUGET_PACKAGES:-$HOME/.nuget/packages}" -mindepth 1 -maxdepth 1 ! -name aotc -exec ln -st .nuget {} +
    export NUGET_PACKAGES=$PWD/.nuget
}

publishes() { exits 0 dotnet publish -o dist "$@"; }

files_in() { (cd "$1" && echo *); }

test_publish_example() {
    use_own_nuget_cache
    follow dotnet-publish.md "With the NuGet package"
    same "$(files_in dist)" "hello hello.dbg"
    exits 0 llvm-nm-19 dist/hello && says "no symbols"
    exits 0 gdb -batch -nx -ex 'break Program.cs:1' dist/hello && says "Breakpoint 1 at"
    exits 0 cat obj/Release/net10.0/linux-x64/hello.aotc.rsp && says "'--train=training run'"
}

test_publish_honours_settings() {
    mkdir 'my $größe' && cd 'my $größe' || return
    clang-19 -x c -c - -o answer.o <<<'int answer(void) { return 42; }'
    cat >Program.cs <<'END'
using System;
using System.Linq;
if (args.Length > 0) System.IO.File.AppendAllText(args[0], string.Join('|', args[1..]) + "\n");
Console.WriteLine($"{answer()} {System.Runtime.GCSettings.IsServerGC} " + string.Join(' ', new[] {
    "Greeting", "System.Globalization.Invariant", "System.Linq.Enumerable.IsSizeOptimized" }.Select(AppContext.GetData)));
[System.Runtime.InteropServices.DllImport("answers")] static extern int answer();
END
    touch notes.txt
    write_aot_csproj '<InvariantGlobalization>true</InvariantGlobalization><OptimizationPreference>Size</OptimizationPreference>
        <ServerGarbageCollection>true</ServerGarbageCollection><StripSymbols>false</StripSymbols>
        <StaticExecutable>true</StaticExecutable><AotcTrain>log "it'\''s one";log *.txt</AotcTrain>' \
        '<DirectPInvoke Include="answers"/><NativeLibrary Include="answer.o"/><IlcArg Include="--noscan"/>
        <RuntimeHostConfigurationOption Include="Greeting" Value="a\b;c"/><None Update="notes.txt" CopyToPublishDirectory="Always"/>'
    publishes -r linux-x64
    says "warning AOTC001: aotc does not support StaticExecutable=true" "does not support IlcArg --noscan"
    same "$(grep -c AOTC001 <<<"$said")" 2
    same "$(files_in dist)" "app notes.txt"
    same "$(cat log)" $'it\'s one\nnotes.txt'
    DOTNET_PROCESSOR_COUNT=2 prints '42 True a\b;c true true' dist/app
    exits 0 llvm-nm-19 dist/app && says answer
    exits 1 grep -i -o '"[a-z.0-9-]*ILCompiler[^"]*"' obj/project.assets.json
    publishes -r linux-x64 --no-build && lacks "Generating native code"
}

# options_are "PROPERTY..." "WORD...": what a publish of app.csproj would tell aotc, but for its input and outputs.
options_are() {
    local properties
    read -ra properties <<<"$1"
    mkdir -p obj/Release/net10.0/linux-x64
    exits 0 dotnet msbuild -t:_AotcComputePublishOptions -getItem:_AotcOption -p:Configuration=Release \
        -p:RuntimeIdentifier=linux-x64 "${properties[@]/#/-p:}"
    same "$(sed -n "s|$PWD/||; s|bin/Release/net10.0/[a-z0-9-]*/||; s|^ *\"Identity\": \"\(.*\)\",$|\1|p" <<<"$said" | paste -sd ' ')" "$2"
}

test_publish_maps_settings_to_options() {
    printf '# a comment\r\nz!crc32\r\n' >direct.txt
    write_aot_csproj '' '<MibcFile Include="app.mibc"/><DirectPInvokeList Include="direct.txt"/>
        <TrimmerRootAssembly Include="My.Plugin"/><TrimmerRootDescriptor Include="roots.xml"/>'
    options_are "IlcInstructionSet=avx2%2Cbmi2%2Cfma DebugType=none AotcTrain=true" \
        "--cpu=x86-64-v3 --train=  --train-in=$PWD --kind=exe --direct-pinvoke=z!crc32 --profile=app.mibc --root-assembly=My.Plugin --descriptor=roots.xml app.dll -onative/app --target=linux-x64 --strip"
    lacks AOTC001
    write_aot_csproj '<OutputType>Library</OutputType>'
    options_are "RuntimeIdentifier=win-x64 IlcInstructionSet=x86-64-v4" \
        "--cpu=x86-64-v3 --kind=shared app.dll -onative/app.dll --target=win-x64 --header=native/app.h"
    says "AOTC001: aotc does not support IlcInstructionSet"
    options_are "RuntimeIdentifier=linux-arm64 NativeLib=Static Configuration=Release Optimize=false AotcTrain=a" \
        "--kind=static -O0 app.dll -onative/app.a --target=linux-arm64 -g --header=native/app.h"
    exits 1 dotnet msbuild -t:_AotcComputePublishOptions -p:RuntimeIdentifier=osx-arm64 && says AOTC002 osx-arm64
}

test_slow_publish_libraries() {
    local kind
    echo 'class Sums { [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "knob")]
        static int Knob() => int.Parse((string)System.AppContext.GetData("Knob")); }' >Sums.cs
    write_aot_csproj '<OutputType>Library</OutputType>' '<RuntimeHostConfigurationOption Include="Knob" Value="42"/>'
    for kind in Shared:so Static:a; do
        publishes -r linux-x64 "-p:NativeLib=${kind%:*}"
        clang-19 -x c - -x none "$PWD/dist/app.${kind#*:}" -Wl,-rpath,dist -lm -o host <<<$'#include "dist/app.h"\nint main(void) { return knob(); }'
        exits 42 ./host
    done
    same "$(files_in dist)" "app.a app.h"
}

# publishes_for TARGET FILE
publishes_for() {
    write_logger Program.cs
    write_aot_csproj "<InvariantGlobalization>true</InvariantGlobalization><AotcTrain>log trained</AotcTrain><AotcRunner>$(runner_of "$1")</AotcRunner>"
    publishes -r "$1"
    same "$(cat log)" trained
    exits 0 "$(runner_of "$1")" "dist/$2" && says "$1"
}

test_slow_publish_for_arm64() { publishes_for linux-arm64 app; }
test_slow_publish_for_windows() { start_wine && publishes_for win-x64 app.exe; }

test_slow_build_of_a_project_folder() {
    mkdir "my, project" && cd "my, project" || return
    write_logger Program.cs
    write_csproj '<PublishAot>true</PublishAot><AotcTrain>log project</AotcTrain><LinkerFlavor>gold</LinkerFlavor>'
    cd ..
    exits 0 aotc build "my, project" -o app && says "warning AOTC001"
    same "$(./app) $(cat "my, project/log")" "linux-x64 project"
    exits 0 aotc build "my, project/app.csproj" -o app -O0 --train "log command"
    same "$(./app) $(cat log) $(cat "my, project/log")" "debug command project"
    exits 0 aotc why "my, project" -O0 System.IO.File::AppendAllText && says Main
    exits 1 grep -i -o '"[a-z.0-9-]*ILCompiler[^"]*"' "my, project/obj/project.assets.json"
}
