// Keeps what each use of reflection asks for. Where the values that reach it are not all known, it falls back on the
// default rules and on guesses, and records a doubt.
#pragma once

#include "opt/reflection/defaults.h"
#include "opt/reflection/doubts.h"
#include "opt/reflection/learned.h"
#include "opt/reflection/values.h"

namespace aotc::reflection {

class Sites {
public:
    struct Context {
        const Provenances& provenances;
        ValueGraph& values;
        Keeper& keeper;
        Defaults& defaults;
        Guesser& guesser;
        Learned& learned;
        Doubts& doubts;
    };

    explicit Sites(const Context& context) : c_(context) {}

    void add(std::unique_ptr<Site> site);
    // Of each site again, as more values may have come to it.
    void apply();
    // For what is asked of `GetType()` of objects of a base class or an interface.
    void apply_to_subtypes(TypeList constructed);

    void note_own_definition(const TypeDesc* generic_definition) { own_definitions_.insert(generic_definition); }

    // Whether a run of the program could teach more.
    [[nodiscard]] bool is_any_open() const { return is_any_open_; }
    // Whether some code asks for the Invoke of a delegate type that it does not know.
    [[nodiscard]] bool seeks_invoke() const { return seeks_invoke_; }
    // Whether the application asks for all the types of its assemblies, or for any by name.
    [[nodiscard]] const MethodDesc* seeker_of_types() const { return seeker_of_types_; }
    void keep_all_types(const Assembly* assembly);

private:
    struct SubtypeRule {
        const MethodDesc* reason;
        const TypeDesc* bound;
        Members kinds;
        std::string name;
        size_t served = 0; // how many of the constructed types
    };

    void apply(const Site& site);
    void look_up(const Site& site);
    bool look_up_in_subtypes(const Site& site, const TypeDesc* bound, const std::string& name);
    void find_types(const Site& site);
    void scan(const Site& site);
    void make_generic(const Site& site);
    void guess_any_definition(const Site& site);
    void guess_namesakes();
    bool guess_arguments(const Site& site, const Generic& generic);
    void guess(const Generic& generic, const Generic::Arguments& known);
    void guess_blindly(const Generic& generic, const Generic::Arguments& known, TypeList choices, size_t most);
    void keep_template(const Generic& generic, const Generic::Arguments& known);
    void make_array(const Site& site);
    void keep(const Origin& constant);
    bool doubt(const Site& site, Doubt doubt, bool takes_any_object = false);

    Context c_;
    std::vector<std::unique_ptr<Site>> sites_;
    std::vector<SubtypeRule> subtype_rules_;
    llvm::SetVector<const TypeDesc*> own_definitions_; // that the application names with `typeof`
    llvm::DenseSet<const Assembly*> scanned_;
    llvm::DenseSet<const void*> guessed_; // without known arguments, in this round
    bool has_guessed_namesakes_ = false;  // likewise
    const MethodDesc* seeker_of_types_ = nullptr;
    bool is_any_open_ = false, seeks_invoke_ = false;
};

} // namespace aotc::reflection
