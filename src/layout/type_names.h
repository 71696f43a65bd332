#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuda_doctor {

// Lowered code calls a class by its mangled name, or by its own if it is a plain global one.
std::string type_name_of_tag(const std::string& tag);

// The tag of the class that a mangled type (`4Base`, `N2ns4BaseE`) stands for.
std::string tag_of_encoding(const std::string& encoding);

// C++ that names the type at the end of its file. Empty for a local or unnamed type, a closure, and
// a template instantiated with one of those.
std::string spelling_of(const std::string& type_name);

// `math::Vec` for `math::Vec<float, 3>`.
std::string without_template_arguments(std::string_view name);

// `Vec` for `math::Vec<float, 3>`.
std::string simple_name(std::string_view type_name);

// Whether it belongs to the C++ library or the toolkit. A project may have a namespace `cuda` too.
bool is_library_name(std::string_view qualified_name, bool in_own_file);

// A kernel without its result type and parameters, and with long template arguments cut.
std::string function_label(const std::string& symbol);

// C++ for an unsigned integer of so many bytes.
std::string integer_of_size(std::int64_t size);

// The attributes of a declaration, with a space in front; an `alignment` of 0 sets none.
std::string layout_attributes(std::int64_t alignment, bool is_packed);

// Cuts a very long name, and keeps it distinct from others by a hash.
std::string bounded_name(const std::string& name);

}  // namespace cuda_doctor
