#include "aotc/msbuild_files.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace aotc {
namespace {

constexpr char kEntry[] = {
#embed "msbuild/Aotc.targets"
};
constexpr char kBuild[] = {
#embed "msbuild/Aotc.Build.targets"
};
constexpr char kOptions[] = {
#embed "msbuild/Aotc.Options.targets"
};
constexpr char kPublish[] = {
#embed "msbuild/Aotc.Publish.targets"
};

constexpr MsbuildFile kFiles[] = {{"Aotc.targets", kEntry},
                                  {"Aotc.Build.targets", kBuild},
                                  {"Aotc.Options.targets", kOptions},
                                  {"Aotc.Publish.targets", kPublish}};

} // namespace

llvm::ArrayRef<MsbuildFile> msbuild_files() { return kFiles; }

} // namespace aotc
