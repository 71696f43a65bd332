#pragma once

#include <string>
#include <vector>

#include "layout/tokens.h"
#include "layout/windows/outline.h"

namespace cuda_doctor {

// Adds the attributes that start at `at`, if any, and returns the index after them.
std::size_t read_layout_attributes(Tokens tokens, std::size_t at, LayoutAttributes& attributes);

// The index after the token at `at`, or after the brackets or template arguments that it opens.
std::size_t after_group(Tokens tokens, std::size_t at);

// The words of a type between spaces, without qualifiers.
std::string type_text(Tokens tokens);

// Whether such a text is made of keywords alone, as `unsigned long` is.
bool is_fundamental_type(const std::string& text);

// What one declaration declares. It has no `;`, and is not a function's.
std::vector<MemberOutline> read_declarators(Tokens declaration);

// `body` lies between a class's braces.
std::vector<MemberOutline> read_data_members(Tokens body);

}  // namespace cuda_doctor
