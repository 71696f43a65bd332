#include "report/redaction.h"

#include <doctest/doctest.h>

#include "report/fingerprint.h"

namespace cuda_doctor {
namespace {

std::string published_as(const Identity& identity, const std::string& text) {
  return redacted({.not_checked = {{"", text}}}, identity).not_checked[0].why;
}

}  // namespace

TEST_CASE("redaction removes homes, names and secrets") {
  const Identity identity = {{"/users/wanda/"}, {"wanda"}, {"node042"}};
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-I/users/wanda/inc /users/wanda:/users/wanda", "-I~/inc ~:~"},
      {"/scratch/wanda/x /tmp/wanda_build on node042.",
       "/scratch/<user>/x /tmp/<user>_build on <host>."},
      {R"(/home/bob/a.cu C:\Users\bob\a.cu)", R"(/home/<user>/a.cu C:\Users\<user>\a.cu)"},
      {"/home/user/app/a.cu", "/home/<user>/app/a.cu"},
      {"bob@box:~/src$ make", "<user>@<host>:~/src$ make"},
      {"-DAPI_KEY=abc -O2", "-DAPI_KEY=<redacted> -O2"},
      {"-Xcompiler=-DdbPassword=1234", "-Xcompiler=-DdbPassword=<redacted>"},
      {R"(-DTOKEN=\"a b\" '-DSECRET=c d' x)", "-DTOKEN=<redacted> '-DSECRET=<redacted>' x"},
      {"-DHF_TOKEN=Xy12345: Xy12345", "-DHF_TOKEN=<redacted> <redacted>"},
      {R"(#define AUTH_TOKEN "abc")", "#define AUTH_TOKEN <redacted>"},
      {"-DX=ghp_" + std::string(36, 'a'), "-DX=<redacted>"},
      {"https://bob:pw@example.invalid/x", "https://<redacted>@example.invalid/x"},
      {"Serial Number : 1320221033001", "Serial Number : <redacted>"}};
  for (const auto& each : cases) CHECK(published_as(identity, each.first) == each.second);
}

TEST_CASE("fingerprints of subjects with secrets are those that stored baselines hold") {
  const auto of = [](const char* subject) {
    return fingerprint_of({.rule = Rule::kIneffectiveFlag, .subject = subject}, true);
  };
  CHECK(of("-DAPI_KEY=abc def") == "e0b10031488abe58b802e712ce57ddb0");
  CHECK(of("x -DTOKEN=abc https://a:b@c/d") == "b8404bc6f831cf6b7b8aaa5a8718ee1d");
  CHECK(of("--access-token abc password: x") == "47b0031e06bfe8df0cfaab47dab4246c");
}

TEST_CASE("redaction leaves ordinary words alone") {
  const Identity identity = {{"/root", "/"}, {"root", "cuda", "max", "kernel"}, {"device"}};
  for (const char* text :
       {"the root cause is in /usr/local/cuda/bin", "/rootfs /sysroot/root /my-dir/root",
        "max threads of a kernel on the device", "memcpy@GLIBC_2.14: undefined",
        "-DKEY_SIZE=32 -DMAX_TOKENS=8 -DKEY_TYPE=int -DMONKEY=1 -DBYPASS=1", "if (key==other)"}) {
    CHECK(published_as(identity, text) == text);
  }
  CHECK(published_as(identity, "/root/a /data/max/b") == "~/a /data/<user>/b");
}

}  // namespace cuda_doctor
