# Files that aotc must refuse, and what it says of them.
# shellcheck shell=bash disable=SC2154

test_missing_input() {
    refuses absent.dll -o out
    says absent.dll "No such file" "dotnet build"
}

test_input_that_is_no_project() {
    refuses . -o out && says "no project file"
    refuses absent.csproj -o out && says absent.csproj "no such project"
    touch a.csproj b.fsproj app.cs
    refuses . -o out && says "a.csproj, b.fsproj"
    refuses app.cs -o out && says app.cs "a project file"
    mock_dotnet 'echo "app.cs(1,1): error CS1002"; exit 1'
    PATH=$PWD/bin:$PATH refuses a.csproj -o out && says a.csproj "error CS1002"
    misuses build app.dll -o out --property A=B && says "needs a project"
}

test_input_that_is_no_assembly() {
    echo "some text" >text.dll
    touch empty.dll
    refuses text.dll -o out && says text.dll "not a .NET assembly"
    refuses empty.dll -o out && says empty.dll
}

test_native_dll_as_input() {
    make_native_dll library.dll
    refuses library.dll -o out
    says library.dll native "dotnet build"
}

test_truncated_assembly() {
    local size
    for size in 200 1000 $(($(stat -c %s app.dll) / 2)); do
        head -c "$size" app.dll >cut.dll
        refuses cut.dll -o out
        says cut.dll truncated again
    done
}

test_reference_assembly() {
    csc outline.dll "$root/testsuite/cli/probe.cs" -refonly
    refuses outline.dll -o out
    says outline.dll "reference assembly" bin/
}

test_no_entry_point() {
    compile library.dll 'public class Library {}' -target:library
    refuses library.dll -o out
    says library.dll "no entry point" OutputType
}

test_missing_reference() {
    make_client
    refuses client/client.dll -o out && says Greeter " -r"
    refuses client/client.dll -o out -r absent.dll && says absent.dll "No such file"
}

test_unreadable_profile() {
    echo "not a profile" >text.aprof
    refuses app.dll -o out --profile absent.aprof && says absent.aprof "No such file" --instrument
    refuses app.dll -o out --profile . && says "Is a directory"
    refuses app.dll -o out --profile text.aprof && says text.aprof --instrument
}

test_bad_runtime_configuration() {
    local text
    for text in '' '{"runtimeOptions": {' '[]' '{"runtimeOptions": 1}' '{} /* open' "$(printf '[%.0s' {1..50000})"; do
        echo "$text" >app.runtimeconfig.json
        refuses app.dll -o out
        says app.runtimeconfig.json "dotnet build"
    done
}

test_unwritable_output() {
    mkdir folder
    mkfifo pipe
    refuses app.dll -o absent/out && says absent/out "no folder" -o
    refuses app.dll -o app.dll/out && says app.dll/out "no folder"
    refuses app.dll -o folder && says "is a folder"
    refuses app.dll -o pipe && says "not a regular file"
    refuses app.dll -o ./app.dll && says "replace an input"
    if ((EUID != 0)); then
        chmod a-w folder
        refuses app.dll -o folder/out && says "Permission denied"
    fi
}

test_failed_build_keeps_earlier_output() {
    make_client
    echo earlier >earlier
    refuses client/client.dll -o earlier
    same "$(<earlier)" earlier
}
