# What build tools use: response files, depfiles and symbol files. testsuite/integration drives the tools.
# shellcheck shell=bash disable=SC2154

test_response_files_as_people_save_them() {
    printf '\xEF\xBB\xBF# A release\r\napp.dll -o "my app" \\\r\n  -O0 # quick\r\n@more.rsp\r\n--train ""' >args.rsp
    iconv -t UTF-16 >more.rsp <<'END'
--knob 'Greeting=Grüße; "a=b" #1'
--knob Path="C:\temp \"x\"" --knob Blank=a\ b --knob Switch=True
END
    builds @args.rsp
    prints $'Grüße; "a=b" #1\nC:\\temp "x"\na b\ntrue' "./my app" knobs Greeting Path Blank Switch
}

test_bad_response_files() {
    refuses @absent.rsp && says absent.rsp "No such file"
    refuses @app.dll && says app.dll "not text"
    printf 'app.dll\n-o "out\n' >open.rsp
    refuses @open.rsp && says open.rsp "line 2 is not closed"
    echo @b.rsp >a.rsp && echo @./a.rsp >b.rsp
    refuses @a.rsp && says a.rsp "includes itself"
    echo app.dll >good.rsp
    refuses @good.rsp -o good.rsp && says "would replace an input"
}

test_depfile_lists_what_was_read() {
    local data='data/é $#1.txt' input
    make_client
    mkdir data lib/de
    touch "$data" client/Unused.dll lib/de/Greeter.resources.dll
    echo '{}' >client/client.deps.json
    echo "-O0 -r lib" >args.rsp
    builds client/client.dll -o out --depfile out.d @args.rsp --train "'${data#data/}'" --train-in data
    printf 'out:\n\ttrue\ninclude out.d\n' >Makefile
    exits 0 make -q
    exits 0 make -q -W "$PWD/client/Unused.dll"
    for input in client/client.{dll,runtimeconfig.json,deps.json} lib/Greeter.dll lib/de/Greeter.resources.dll args.rsp "$data"; do
        exits 1 make -q -W "$PWD/$input"
    done
    rm lib/Greeter.dll
    exits 1 make -q

    exits 1 "$aotc" build app.dll -o other --depfile app.dll && says "would replace an input" --depfile
    exits 1 "$aotc" build app.dll -o other --report app.runtimeconfig.json && says "would replace an input" --report
    misuses build app.dll -o other --depfile ./other && says "two outputs"
}

test_what_training_writes_is_no_input() {
    mkdir data
    touch data/log data/a.txt
    builds app.dll -o out -O0 --depfile out.d --train "record log *.txt" --train-in data
    same "$(cat data/log)" a.txt
    same "$(grep -o 'data/.*:' out.d)" data/a.txt:
}

test_symbol_file() {
    builds app.dll -o out -O0 --symbol-file out.dbg
    prints hello ./out
    exits 0 llvm-nm-19 out && says "no symbols"
    exits 0 gdb -batch -nx -ex 'info functions Probe' ./out && says Main
    misuses build app.dll -o out.a --kind static --symbol-file out.dbg && says --symbol-file
}
