#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include "util/privacy/home_folders.h"
#include "util/privacy/known_secrets.h"
#include "util/privacy/secrets.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kSecret = "Zq7vK2mXw9Lp4Rt8";

std::string without_secrets_in(std::string_view text) {
  return with_spans_replaced(text, find_secrets(text), "#");
}

// `%` stands for the secret.
const std::vector<std::string>& secret_spellings() {
  static const std::vector<std::string> spellings = {
      "-DAPI_KEY=%",
      "-D API_KEY=%",
      "-Xcompiler=-DdbPassword=%,-O2",
      "-DHF_TOKEN:STRING=%",
      "'-DSECRET=two %'",
      R"("-DSECRET=two %")",
      R"(-DTOKEN=\"a %\")",
      "MYSQL_PWD=% mysql",
      "#define AUTH_TOKEN \"%\"",
      "const char api_key[] = \"%\";",
      "set(API_KEY \"%\")",
      "ENV HF_TOKEN %",
      "--access-token %",
      "--client-secret=%",
      "--key %",
      R"(["--password", "%"])",
      R"({"token": "%"})",
      R"({"apiKey":"%","user":"a"})",
      R"({\"token\": \"%\"})",
      "{'secret_key': '%'}",
      "os.environ['HF_TOKEN'] = '%'",
      "password: %",
      "token: %",
      "\npassword: two words %\n",
      "password: |\n  %",
      "token = \"%\"",
      "aws_secret_access_key = %",
      "<password>%</password>",
      "machine a.example login bob password %",
      "//registry.example/:_authToken=%",
      "Server=a;Pwd=%;",
      "Authorization: Bearer %",
      R"({"Authorization": "Basic %=="})",
      "-H 'X-Api-Key: %'",
      "PRIVATE-TOKEN:%",
      "Cookie: a=b; id=%",
      "https://a.example/x?a=1&access_token=%&b=2",
      "https://a.example/x?sv=1&sig=%",
      "https://%@a.example/x",
      "https://bob:ab/%@a.example/x",
      "https://bob:a@b#%@a.example/x",
      "https://bob@corp.example:%@a.example/x",
      "redis://:%@cache:6379",
      "proxy=bob:%@proxy.example:8080",
      "curl -u bob:% a.example",
      "docker login -u bob -p %",
      "-----BEGIN RSA PRIVATE KEY-----\nAAAA%BBBB\n%\n-----END RSA PRIVATE KEY-----",
      R"("-----BEGIN PRIVATE KEY-----\nAAAA%\n-----END PRIVATE KEY-----\n")",
      "ghp_%%"};
  return spellings;
}

}  // namespace

TEST_CASE("a secret is found in each of its spellings") {
  for (const std::string& spelling : secret_spellings()) {
    const std::string shown = without_secrets_in("failed: " + replace_all(spelling, "%", kSecret));
    CHECK_MESSAGE(!contains(shown, kSecret.substr(0, 4)), shown);
  }
}

TEST_CASE("only the secret goes, however plain it is") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"token": "x", "n": 1})", R"({"token": #, "n": 1})"},
      {"with password: hunter today", "with password: # today"},
      {"--access-token x -v", "--access-token # -v"},
      {"-Xcompiler -DAPI_KEY=x,-O2", "-Xcompiler -DAPI_KEY=#,-O2"},
      {"/x?token=a&page=2", "/x?token=#&page=2"},
      {"git+https://a:b@git.example/r@v1", "git+https://#@git.example/r@v1"}};
  for (const auto& each : cases) CHECK(without_secrets_in(each.first) == each.second);
}

TEST_CASE("what compilers and programs ordinarily say holds no secret") {
  for (const char* text : {"token: unexpected",
                           "unexpected token: 'foo'",
                           "error: expected ';' before '}' token",
                           "bad token: __half2",
                           "-DKEY_SIZE=16 --max-tokens 4096",
                           "auto key = keys[i1];",
                           "const char* key = API_KEY;",
                           "[with Key = uint32_t; T = float4]",
                           "Secret::get(Password::Kind)",
                           "class Credential : public Base",
                           "password = getpass()",
                           "/usr/bin/passwd: No such file",
                           "in function 'check_password': undefined reference",
                           "auth:12: error",
                           "KeyError: 'layer0.weight'",
                           R"({"key": "name"})",
                           "--password-stdin < file",
                           "docker run -u 1000:1000 image:latest@sha256:12ab",
                           "PWD=/src/a1",
                           "git+https://git.example/a/b@main",
                           "https://a.example:8080/pkg@1.0"}) {
    CHECK(without_secrets_in(text) == text);
  }
}

TEST_CASE("no cut leaves a piece of a secret that redaction would miss") {
  CHECK(rc::check([] {
    const std::string secret = replace_all(*rc::gen::elementOf(secret_spellings()), "%", kSecret);
    const std::string text = "failed: " + secret + " and so on";
    const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    const std::string_view tail = safely_cut(text, std::string_view(text).substr(at));
    for (const std::string& shown :
         {without_secrets_in(abbreviate(text, at)), without_secrets_in(tail)}) {
      RC_ASSERT(!contains(shown, kSecret.substr(0, 2)) && !contains(shown, kSecret.substr(13)));
    }
  }));
}

TEST_CASE("a macro's value is known again in the pieces that a compiler quotes") {
  KnownSecrets secrets;
  secrets.learn_from_arguments({"-D", "API_KEY=9f8e7d6c5b4a", "-DPASSWORD=open sesame",
                                "-DSORT_KEY=position", "-Xcompiler", "-DSECRET=1,-fvisibility"});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(invalid suffix "f8e7d6c5b4a")", R"(invalid suffix "#")"},
      {R"(identifier "sesame" is undefined)", R"(identifier "#" is undefined)"},
      {"near 9f8e... and ...b4a", "near #... and ...#"},
      {"position 1 -fvisibility", "position 1 -fvisibility"}};
  for (const auto& each : cases) {
    CHECK(with_spans_replaced(each.first, secrets.find_in(each.first), "#") == each.second);
  }
}

TEST_CASE("home folders are found in the layouts of clusters") {
  for (const char* layout :
       {"/home/%/a", "/gpfs/users/%/a", "-I/scratch/%", "/nfs/home/%/a", "/global/homes/m/%/a",
        "/pscratch/sd/m/%/a", "/home1/01234/%/a", "/afs/site.example/user/m/%/a", "/u/%/a",
        "/n/home03/%/a", "/scratch/users/%/a", "/mnt/c/Users/%/a", R"(C:\Users\%\a)", "~%/a"}) {
    const std::string text = "in " + replace_all(layout, "%", "m.kowal");
    CHECK(with_spans_replaced(text, find_home_owners(text), "%") == fmt::format("in {}", layout));
  }
  for (const char* text : {"src/users/list/a.cu", "/usr/include/users/a/b.h", "/app/users/a.cu",
                           "https://a.example/user/guide"}) {
    CHECK_MESSAGE(find_home_owners(text).empty(), text);
  }
}

}  // namespace cuda_doctor
