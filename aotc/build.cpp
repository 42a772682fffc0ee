#include "aotc/build.h"

#include "aotc/cleanup.h"
#include "aotc/collection.h"
#include "aotc/dependencies.h"
#include "aotc/depfile.h"
#include "aotc/knobs.h"
#include "aotc/library_files.h"
#include "aotc/output_file.h"
#include "aotc/progress.h"
#include "aotc/references.h"
#include "aotc/reflection_training.h"
#include "aotc/report_files.h"
#include "aotc/support_assembly.h"
#include "aotc/symbol_file.h"
#include "backend/driver/compile.h"
#include "frontend/errors.h"
#include "frontend/metadata/module.h"
#include "frontend/profile/aprof.h"
#include "link/linker.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>
#include <mimalloc.h>

#include <fstream>

namespace aotc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTrainingPrefix = "training-"; // of the profiles in the scratch folder

metadata::Module open_entry_assembly(const fs::path& path) {
    try {
        return metadata::Module(path);
    } catch (const InputError& error) {
        throw InputError(
            std::string(error.what()) +
            "\n  give aotc the program's .dll from `dotnet build`; if this is that file, build or copy it again");
    }
}

void check_entry_assembly(const fs::path& path, Product product) {
    if (llvm::is_contained({".cs", ".sln", ".slnx"}, path.extension()))
        throw InputError(path.string() + ": not an assembly or a project\n  give aotc a project file, or the .dll "
                                         "that `dotnet build` makes");
    const metadata::Module module = open_entry_assembly(path);
    if (module.is_reference_assembly())
        module.fail(
            "a reference assembly, which has no code\n  give aotc the assembly from bin/, not the one from ref/");
    if (product == Product::Program && !module.entry_point())
        module.fail(
            "the assembly has no entry point\n  give aotc the one with Main, built with <OutputType>Exe</OutputType>, "
            "or make a library with --kind shared or --kind static");
}

void check_readable(llvm::ArrayRef<std::string> paths, const char* what, const char* advice) {
    for (const std::string& path : paths) {
        std::ifstream file(path);
        file.peek();
        if (file.fail())
            throw InputError(llvm::formatv("{0}: cannot read the {1}: {2}\n  {3}", path, what,
                                           std::generic_category().message(errno), advice));
    }
}

link::Kind link_kind(OutputKind kind) {
    if (kind == OutputKind::SharedLibrary) return link::Kind::SharedLibrary;
    return kind == OutputKind::StaticLibrary ? link::Kind::StaticLibrary : link::Kind::Executable;
}

void check_not_overwritten(llvm::ArrayRef<std::string> inputs, const std::string& output, const char* option) {
    if (std::error_code ignored; !fs::exists(output, ignored)) return;
    for (const std::string& input : inputs)
        if (std::error_code ignored; fs::equivalent(input, output, ignored))
            throw InputError(output + ": the output would replace an input of the build\n  give " + option +
                             " another name");
}

class Build {
public:
    explicit Build(const BuildOptions& options)
        : options_(options), reports_(options), progress_(options.code.dump_pattern.empty()) {}

    void run() {
        output_.emplace(options_.output);
        if (options_.is_library()) library_.emplace(options_);
        if (!options_.symbol_file.empty()) symbols_.emplace(options_.symbol_file, "--symbol-file");
        if (!options_.depfile.empty()) depfile_.emplace(options_);
        if (!options_.saved_profile.empty()) saved_profile_.emplace(options_.saved_profile, "--save-profile");
        CompileRequest request = prepare();
        if (!options_.training_runs.empty()) llvm::append_range(request.profiles, gather_profiles(request));
        if (options_.kind == OutputKind::Collection) return record(std::move(request));
        const CompileResult result = compile_object(request, "");
        link_options_.exports = result.library.exports;
        const fs::path made =
            options_.kind == OutputKind::Object ? fs::path(request.object_path) : link_object(request, "");
        if (library_) library_->publish(result.library, made);
        if (symbols_) symbols_->publish(split_symbols(made, fs::path(options_.symbol_file).filename()));
        if (depfile_) depfile_->publish(result.assemblies, scratch_.path());
        output_->publish(made);

        progress_.finish(llvm::formatv("{0}: {1:N} methods, {2:N} bytes", options_.output, result.methods_compiled,
                                       fs::file_size(options_.output))
                             .str());
        reports_.publish(result, progress_, scratch_.path());
        report_matches(result);
        if (options_.print_timings) print_timings(result);
    }

    void explain(const std::string& name) {
        CompileRequest request = prepare();
        request.explained_name = name;
        request.explains_inlining = true;
        const CompileResult result = compile_object(request, "");
        progress_.finish(options_.input);
        llvm::outs() << result.explanation;
    }

private:
    // Finds everything that the build needs, so that what is missing is reported before the long part.
    CompileRequest prepare() {
        const Product product = options_.is_library() ? Product::Library : Product::Program;
        check_entry_assembly(options_.input, product);
        if (!options_.training_runs.empty() && !metadata::Module(options_.input).entry_point())
            throw InputError(options_.input +
                             ": --train runs the library's Main, and it has none"
                             "\n  give it one, with <OutputType>Exe</OutputType>; or build it with --instrument, run a "
                             "program that uses it, and build it again with --profile");
        if (!options_.training_runs.empty()) check_runner(options_.runner, options_.target.runtime_identifier);
        check_readable(options_.profiles, "profile", "make one with --instrument, or use --train");
        check_readable(options_.native_libraries, "native library",
                       "give --native-library the path of an object, an archive or a shared library");
        Knobs knobs = program_knobs(options_.input, options_.target, options_.code.level);
        for (const auto& [name, value] : options_.features) knobs[name] = value;

        link_options_ = {.runtime_identifier = options_.target.runtime_identifier,
                         .kind = link_kind(options_.kind),
                         .pack = obtain_pack(),
                         .sysroot = options_.sysroot,
                         .library_name =
                             options_.soname.empty() ? fs::path(options_.output).filename().string() : options_.soname,
                         .native_libraries = options_.native_libraries,
                         .server_gc = is_switched_on(knobs, "System.GC.Server"),
                         .event_pipe = is_switched_on(knobs, "System.Diagnostics.Tracing.EventSource.IsSupported"),
                         .keep_debug_sections = options_.code.debug_info,
                         .keep_symbols = !options_.strip,
                         .threads = options_.threads};
        const bool is_unlinked =
            !output_ || options_.kind == OutputKind::Object || options_.kind == OutputKind::Collection;
        if (!is_unlinked || !options_.training_runs.empty()) link::check_system(link_options_);

        CompileRequest request{
            .entry_assembly = options_.input,
            .references = find_references(options_.input, options_.references, link_options_.pack),
            .product = product,
            .target = options_.target,
            .knobs = std::move(knobs),
            .code = options_.code,
            .reflection = {options_.descriptors, options_.root_assemblies},
            .profiles = options_.profiles,
            .instrument = options_.instrument,
            .default_profile_path = default_profile_path(options_.output, options_.target.runtime_identifier),
            .threads = options_.threads,
            .object_path = scratch_.path() / "program.o",
            .detail = options_.reports.empty() ? Detail::Totals : Detail::Methods,
            .explains_inlining = !options_.reports.empty(),
        };
        read_dependencies(options_.input, request.reflection);
        request.references.insert(request.references.begin(), unpack_support_assembly(scratch_.path()));
        std::vector<std::string> inputs = options_.named_inputs();
        inputs.push_back(request.entry_assembly);
        llvm::append_range(inputs, options_.companion_files());
        llvm::append_range(inputs, request.references);
        check_not_overwritten(inputs, options_.output, "-o");
        check_not_overwritten(inputs, options_.symbol_file, "--symbol-file");
        check_not_overwritten(inputs, options_.depfile, "--depfile");
        check_not_overwritten(inputs, options_.saved_profile, "--save-profile");
        for (const std::string& report : options_.reports) check_not_overwritten(inputs, report, "--report");
        return request;
    }

    void record(CompileRequest request) {
        // The support assembly belongs to the aotc that replays.
        std::erase_if(request.references, [&](const fs::path& path) { return path.parent_path() == scratch_.path(); });
        write_collection(request, options_.code_words, scratch_.path() / "collection.json");
        output_->publish(scratch_.path() / "collection.json");
        progress_.finish(options_.output);
    }

    link::Pack obtain_pack() {
        const std::string& target = options_.target.runtime_identifier;
        if (!options_.runtime_pack.empty()) return link::open_pack(options_.runtime_pack, target);
        if (const std::optional<link::Pack> pack = link::find_pack(target)) return *pack;
        progress_.note(llvm::formatv("Restoring {0} {1} into the NuGet cache; later builds will find it there.",
                                     link::pack_name(target), link::kPackVersion)
                           .str());
        return link::restore_pack(target, scratch_.path());
    }

    // A library is trained as a program, through its Main: profiles speak of IL, which is the same in both.
    std::vector<std::string> gather_profiles(CompileRequest request) {
        const llvm::SaveAndRestore kind(link_options_.kind, link::Kind::Executable);
        request.product = Product::Program;
        request.instrument = true;
        request.detail = Detail::Totals;
        request.explains_inlining = false;
        request.profiles.clear();
        request.code.dump_pattern.clear();
        request.code.stress = {};
        request.code.repeated_compilations = 0;
        std::vector<std::string> reflected;
        request.reflection.learn = [&] {
            progress_.report("learn reflection");
            return reflected = learn_reflection(options_, request, unpack_support_assembly(scratch_.path()),
                                                [&](const std::string& text) { progress_.note("warning: " + text); });
        };
        compile_object(request, "instrumented: ");
        // It runs from the output's folder, where the finished program will look for its files.
        const fs::path program = output_->draft(link_object(request, "instrumented: "));

        std::vector<std::string> profiles = run_training(program);
        add_to_profile(profiles.front(), std::move(reflected));
        if (saved_profile_) {
            profile::Profile sum;
            for (const std::string& path : profiles) sum.add(profile::read_profile(path));
            saved_profile_->write(profile::encode_aprof(sum));
        }
        return profiles;
    }

    std::vector<std::string> run_training(const fs::path& program) {
        const WorkingFolder folder(options_.training_folder);
        std::vector<std::string> profiles;
        for (const auto& [index, run] : llvm::enumerate(options_.training_runs)) {
            progress_.report("train", index + 1, options_.training_runs.size());
            profiles.push_back(scratch_.path() / (kTrainingPrefix + std::to_string(index) + ".aprof"));
            train(options_.runner, program, run, profiles.back());
        }
        return profiles;
    }

    CompileResult compile_object(CompileRequest request, const std::string& stage_prefix) {
        request.on_progress = [&](std::string_view stage, size_t done, size_t total) {
            progress_.report(stage_prefix + std::string(stage), done, total);
        };
        request.on_warning = [&](std::string_view message) {
            if (is_about_training(message)) return;
            // A trained build compiles twice, and meets the same things.
            if (warnings_.insert(message).second) progress_.note("warning: " + std::string(message));
        };
        // Freed memory goes back to the system before the link, which maps files and so cannot reuse it.
        mi_option_set(mi_option_decommit_delay, 0);
        CompileResult result = compile(request);
        mi_collect(/*force=*/true);
        return result;
    }

    fs::path link_object(const CompileRequest& request, const std::string& stage_prefix) {
        progress_.report(stage_prefix + "link");
        fs::path linked = scratch_.path() / "program";
        link::link(request.object_path, linked, link_options_);
        return linked;
    }

    // A library lacks the Main that trained it, so its own profiles match only in part, and nothing is wrong.
    [[nodiscard]] bool is_about_training(std::string_view text) const {
        return options_.is_library() && text.starts_with((scratch_.path() / kTrainingPrefix).native());
    }

    // A profile that matches in full is no news.
    void report_matches(const CompileResult& result) {
        constexpr double kInFull = 0.9995;
        for (const auto& [path, share] : result.matched_shares)
            if ((share < kInFull && !is_about_training(path)) || options_.print_timings)
                progress_.note(llvm::formatv("{0}: {1:P1} of the profile matches the program", path, share).str());
    }

    void print_timings(const CompileResult& result) {
        progress_.print_timings();
        progress_.note(llvm::formatv("{0:N} methods imported, {1:N} compiled; {2:N} types; {3:N} bytes of code",
                                     result.methods_imported, result.methods_compiled, result.types_constructed,
                                     result.code_bytes)
                           .str());
    }

    const BuildOptions& options_;
    std::optional<OutputFile> output_;
    std::optional<LibraryFiles> library_;
    std::optional<OutputFile> symbols_, saved_profile_;
    std::optional<Depfile> depfile_;
    ReportFiles reports_;
    ScratchFolder scratch_;
    Progress progress_;
    link::Options link_options_;
    llvm::StringSet<> warnings_;
};

} // namespace

std::vector<std::string> BuildOptions::named_inputs() const {
    std::vector<std::string> paths;
    for (const auto* some : {&profiles, &descriptors, &native_libraries, &other_inputs})
        llvm::append_range(paths, *some);
    return paths;
}

std::vector<std::string> BuildOptions::companion_files() const {
    return {fs::path(input).replace_extension(".runtimeconfig.json"), fs::path(input).replace_extension(".deps.json")};
}

void build(const BuildOptions& options) { Build(options).run(); }

void explain(const BuildOptions& options, const std::string& name) { Build(options).explain(name); }

} // namespace aotc
