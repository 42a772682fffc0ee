// The files that go with a library: its C header, and for a DLL its import library.
#pragma once

#include "aotc/build.h"
#include "aotc/output_file.h"
#include "frontend/library/library_interface.h"

namespace aotc {

class LibraryFiles {
public:
    // Throws InputError now if they could not be written later, or would replace a file of the user's.
    explicit LibraryFiles(const BuildOptions& options);

    // `linked` is the library, in the folder for working files.
    void publish(const LibraryInterface& library, const std::filesystem::path& linked);

private:
    OutputFile header_;
    std::filesystem::path import_library_;
};

} // namespace aotc
