# What is kept for reflection, what the build warns of, and what training learns.
# shellcheck shell=bash disable=SC2154

test_reflection_that_the_build_can_follow_gives_no_warning() {
    builds "$(il_of "$root/testsuite/programs/reflection/kept.cs")" -o out -O0 --kind object
}

test_descriptors_annotations_and_rooted_assemblies_keep_what_they_name() {
    echo '<linker><assembly fullname="Trimmable"><type fullname="Lib.Embedded" /></assembly></linker>' >ILLink.Descriptors.xml
    mkdir client
    csc client/Trimmable.dll "$root/testsuite/cli/trimmable.cs" -target:library -resource:ILLink.Descriptors.xml
    compile plugins/Plugin.dll 'class Plugin { static int Hidden() => 9; }' -target:library
    compile client/client.dll 'System.Console.WriteLine(Inspector.Annotated());
        foreach (string name in args) System.Console.Write(Inspector.Inspect(name) + " ");' -r:client/Trimmable.dll
    # As an editor on Windows saves it.
    printf '\xEF\xBB\xBF' >roots.xml
    sed 's/$/\r/' >>roots.xml <<'END'
<linker> <!-- a comment -->
  <assembly fullname="Trimmable, Version=1.0.0.0">
    <type fullname="Lib.Given"><method signature="System.Int32 First()" /><property name="Third" /></type>
    <type fullname="Lib.W*d" />
    <type fullname="Lib.Switched" feature="Off" featurevalue="true" />
    <type fullname="Lib.Optional" required="false" />
    <type fullname="Lib.Misspelt" />
  </assembly>
</linker>
END
    exits 0 "$aotc" build client/client.dll -o out -O0 --descriptor roots.xml -r plugins --root-assembly Plugin
    same "$said" 'warning: roots.xml:7: <type> "Lib.Misspelt" names nothing in the program, and is ignored'
    exits 0 ./out Lib.{Embedded,Given,WildCard,Switched,Optional} "Plugin, Plugin"
    same "$said" "ByArgument:1 ByName:2 Lib.Dependent:3 Lib.Dependent+Inner:4
Lib.Embedded:5 Lib.Given:6+7 Lib.WildCard:8 Lib.Switched:absent Lib.Optional:absent Plugin, Plugin:9 "
}

test_bad_descriptors_and_roots_are_refused() {
    refuses app.dll -o out --descriptor absent.xml
    says "absent.xml: cannot read the descriptor"
    printf '<linker>\n<assembly>\n</linker>\n' >open.xml
    refuses app.dll -o out --descriptor open.xml
    says "open.xml: the descriptor is not well-formed XML: line "
    : >empty.xml
    refuses app.dll -o out --descriptor empty.xml
    says "empty.xml: the descriptor is not well-formed XML"
    echo '<Project />' >other.xml
    refuses app.dll -o out --descriptor other.xml
    says "other.xml: not a descriptor"
    refuses app.dll -o out --root-assembly Absent
    says "--root-assembly Absent: the program has no assembly of that name"
    echo '{"targets": [' >app.deps.json
    refuses app.dll -o out
    says "app.deps.json: cannot read the list of dependencies"
    misuses build app.dll -o out --save-profile saved.aprof
}

test_what_may_be_missing_is_warned_of_and_training_learns_it() {
    mkdir dynamic
    csc dynamic/dynamic.dll "$root/testsuite/cli/dynamic.cs"
    exits 0 "$aotc" build dynamic/dynamic.dll -o out -O0
    says "Program::Members(System.Object), in calling Type::GetProperties, looks up members" \
        "Program::Instantiate(System.Type), in calling MethodInfo::MakeGenericMethod, makes a generic" \
        "Program::Emit(), in calling DynamicMethod::.ctor, uses Reflection.Emit" \
        "Program::Load(), in calling Assembly::LoadFile, loads an assembly"
    lacks Vouched # its warning is suppressed
    exits 0 ./out members instantiate box emit load
    says "Describe[System.Version]()' was not compiled into this program. Build it with \`aotc build --train" \
        "'System.DateOnly' was not compiled" "Reflection.Emit cannot work" "cannot load assemblies. Compile this one in"
    lacks Major= # or training would have nothing to learn

    exits 0 "$aotc" build dynamic/dynamic.dll -o out -O0 --train "members instantiate" --save-profile saved.aprof
    lacks "makes a generic"
    exits 0 "$aotc" profile merge saved.aprof -o merged.aprof
    exits 0 "$aotc" build dynamic/dynamic.dll -o again -O0 --profile merged.aprof
    cmp out again
    prints $'Major=10\nVersion Int32' ./out members instantiate
}
