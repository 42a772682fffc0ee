// What is kept when code looks up members of types that the analysis cannot name, as a serializer or a script engine
// does. Such code is nearly always handed the application's data, so these are kept, of the kinds that are looked up:
//
// - every member of the application's own types that it makes or names, and of those that their data mentions;
// - the public properties and fields of other types that the application makes;
// - for other types that it names or that its data mentions, also their public constructors and, if they are generic,
//   their virtual methods, which is what filling a collection takes.
#pragma once

#include "opt/reflection/generics.h"
#include "opt/reflection/keeper.h"

namespace aotc::reflection {

class Defaults {
public:
    enum class Use : uint8_t { Made, Named };

    Defaults(Keeper& keeper, Guesser& guesser, const Provenances& provenances)
        : keeper_(keeper), guesser_(guesser), provenances_(provenances) {}

    void add(const TypeDesc* type, Use use);
    void want(const MethodDesc* reason, Members kinds, std::string_view name = {});
    void apply();

    [[nodiscard]] size_t progress() const { return subjects_.size() + wishes_.size(); }

private:
    struct Wish {
        const MethodDesc* reason;
        Members kinds;
        std::string name;
        size_t served = 0; // how many of the subjects
    };

    void add_data_of(const TypeDesc* type);
    void serve(const Wish& wish, const TypeDesc* type, Use use);

    Keeper& keeper_;
    Guesser& guesser_;
    const Provenances& provenances_;
    llvm::SetVector<std::pair<const TypeDesc*, uint8_t>> subjects_; // with a Use
    size_t searched_ = 0;                                           // for data
    std::vector<Wish> wishes_;
};

// A class that a compiler made for a lambda, an iterator or the like. An anonymous type is the user's.
bool is_compilers_own(const TypeDesc* type);

} // namespace aotc::reflection
