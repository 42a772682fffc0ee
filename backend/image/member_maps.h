// The maps by which reflection gets from a member's metadata to its code or its storage.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

// Makes all that reflection can see a root of the image, and asks for its metadata.
void want_reflected(ImageBuilder& image);

// Once the metadata is encoded.
void add_member_maps(ImageBuilder& image);

// The pack's FieldTableFlags, for a field that is found by its offset.
uint32_t field_access_flags(const FieldDesc* field);

} // namespace aotc
