#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "layout/type_key.h"

namespace cuda_doctor::type_key_test {

struct Spellings {
  std::string gcc;
  std::string clang;
  std::string meaning;
};

Spellings any_type(int depth) {
  auto leaf = *rc::gen::element<Spellings>(
      Spellings{"long unsigned int", "unsigned long", "ul"}, Spellings{"long int", "long", "l"},
      Spellings{"long long int", "long long", "ll"}, Spellings{"short int", "short", "s"},
      Spellings{"unsigned int", "unsigned int", "u"}, Spellings{"int", "int", "i"},
      Spellings{"signed char", "signed char", "sc"}, Spellings{"char", "char", "c"},
      Spellings{"char const*", "const char *", "pkc"},
      Spellings{"char* const", "char *const", "kpc"}, Spellings{"4", "4UL", "4"},
      Spellings{"-4", "(short)-4", "-4"}, Spellings{"'\\001'", "'\\x01'", "1"},
      Spellings{"float [3]", "float[3]", "a3"},
      Spellings{"void (*)(long int)", "void (*)(long)", "f"});
  if (depth == 0 || *rc::gen::arbitrary<bool>()) return leaf;
  const Spellings inner = any_type(depth - 1);
  return {"ns::Box<" + leaf.gcc + ", " + inner.gcc + " >",
          "ns::Box<" + leaf.clang + ", " + inner.clang + ">",
          "(" + leaf.meaning + " " + inner.meaning + ")"};
}

TEST_CASE("two spellings have one form exactly if they mean one type") {
  CHECK(rc::check([] {
    const Spellings left = any_type(3);
    const Spellings right = any_type(3);
    RC_ASSERT(canonical_type(left.gcc) == canonical_type(left.clang));
    RC_ASSERT((canonical_type(left.gcc) == canonical_type(right.clang)) ==
              (left.meaning == right.meaning));
  }));
}

}  // namespace cuda_doctor::type_key_test
