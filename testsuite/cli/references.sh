# The runtime pack, references and knobs.
# shellcheck shell=bash disable=SC2154

pack=$(package_folder "$pack_package")

test_runtime_pack_option() {
    refuses app.dll -o out --runtime-pack . && says "not a runtime pack" "$pack_package"
    NUGET_PACKAGES=$PWD/empty builds app.dll -o out -O0 --runtime-pack "$pack"
    prints hello ./out
}

test_missing_pack_is_restored() {
    export NUGET_PACKAGES=$PWD/packages
    exits 1 env PATH="$PWD/bin" "$aotc" build app.dll -o out && says "not on PATH" --runtime-pack

    mock_dotnet 'echo "no sources"; exit 1'
    PATH=$PWD/bin:$PATH refuses app.dll -o out && says "no sources" --runtime-pack

    local place
    place=$(package_folder "$pack_package")
    mock_dotnet "grep -q $pack_package \"\$2\" && mkdir -p '${place%/*}' && ln -s '$pack' '$place'"
    PATH=$PWD/bin:$PATH exits 0 "$aotc" build app.dll -o out -O0 && says "Restoring $pack_package"
    prints hello ./out
}

test_optional_reference_leaves_no_path_in_the_output() {
    make_client
    compile near/Relay.dll 'public class Relay { public static string Ask() => Greeter.Greet(); }' -target:library -r:lib/Greeter.dll
    compile near/asker.dll 'System.Console.WriteLine(Relay.Ask());' -r:near/Relay.dll
    cp -r near far
    exits 0 "$aotc" build near/asker.dll -o near.o --kind object -O0 && says "near/Relay.dll needs the assembly Greeter"
    exits 0 "$aotc" build far/asker.dll -o far.o --kind object -O0
    cmp near.o far.o
}

test_references_beside_and_named() {
    make_client
    make_native_dll client/System.Console.dll
    builds client/client.dll -o named -O0 -r lib/Greeter.dll
    prints greetings ./named
    cp lib/Greeter.dll client/
    builds client/client.dll -o beside -O0
    cmp named beside
}

test_only_a_newer_copy_replaces_the_frameworks() {
    compile own/own.dll 'System.Console.WriteLine(System.Web.HttpUtility.HtmlEncode("<"));'
    local version_and_output
    for version_and_output in '1.0:&lt;' '99.0:own'; do
        compile own/System.Web.HttpUtility.dll "[assembly: System.Reflection.AssemblyVersion(\"${version_and_output%:*}\")]
            namespace System.Web { public class HttpUtility { public static string HtmlEncode(string s) => \"own\"; } }" \
            -target:library
        builds own/own.dll -o out -O0
        prints "${version_and_output#*:}" ./out
    done
}

test_knobs_overlay_the_defaults() {
    printf '\xEF\xBB\xBF' >app.runtimeconfig.json
    sed 's/$/\r/' >>app.runtimeconfig.json <<'END'
// A "comment
{"runtimeOptions": {"configProperties": { /* and another */
    "System.Globalization.Invariant": true, "System.GC.Server": true,
    "Text": "a\"//b", "Number": 12, "Overlaid": true
}}}
END
    builds app.dll -o out -O0 --feature Overlaid=False
    same "$(./out knobs Text Number Overlaid System.StartupHookProvider.IsSupported Other | paste -sd ' ')" \
        'a"//b 12 false false unset'
    DOTNET_PROCESSOR_COUNT=2 prints server ./out gc # on one core the runtime ignores the knob
}
