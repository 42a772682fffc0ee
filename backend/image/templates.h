// The TemplateTable and the templates, as aotc/templates.cs reads them.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

void define_template_table(ImageBuilder& image, const Symbol* symbol);

// Once every MethodTable is defined: lists those that the builder must find, and not make again.
void list_types_for_builder(ImageBuilder& image);

// Whether the build did not construct the type, but a template can fill its vtable at run time.
bool is_latent(const ImageBuilder& image, const TypeDesc* type);
// The finalizer of such types and of those that are made at run time.
const MethodDesc* shared_finalizer(const ImageBuilder& image);

} // namespace aotc
