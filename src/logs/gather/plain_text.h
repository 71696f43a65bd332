#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// One line of a log, without what terminals, languages and copying have added to it.
namespace cuda_doctor::logs {

// No colours, single spaces, and `"` for every kind of quote.
std::string plain_text(std::string_view raw);

// With the phrases of translations.toml in English.
std::string in_english(std::string plain);

// The columns that the line took in a terminal.
std::size_t width_of(std::string_view raw);

// Valid UTF-8 with no control characters, colours or marks that reorder text.
std::string harmless(std::string_view raw);

}  // namespace cuda_doctor::logs
