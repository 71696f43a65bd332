#pragma once

#include <string_view>

// What a name or a value says about itself.
namespace cuda_doctor {

enum class Secrecy {
  none,      // KEY_SIZE, MAX_TOKENS, author
  possible,  // key, next_token, SECRET_SANTA: compilers and programs use these for other things too
  certain,   // password, API_KEY, --access-token
};

Secrecy secrecy_of(std::string_view name);

// "Zq7vK2mX" and "hunter2" do; words, numbers, types and expressions do not.
bool looks_generated(std::string_view value);

// A word that a message or a program has where a value might stand: "required", "null", "int".
bool is_stock_word(std::string_view word);

}  // namespace cuda_doctor
