# Four jobs share the project's files and a fifth gives the verdict. Set CUDA_DOCTOR_TARBALL to
# the address of the self-contained tarball.
stages: [test, report]

.cuda-doctor:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  before_script:
    - apt-get update && apt-get install -y cmake curl
    - curl -fsSL "$CUDA_DOCTOR_TARBALL" | tar -xz -C /usr/local --strip-components 1

cuda-doctor shard:
  extends: .cuda-doctor
  stage: test
  parallel: 4
  script:
    - cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - >-
      cuda-doctor check -p build --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --cache-dir .cuda-doctor-cache --output "shard-$CI_NODE_INDEX.json"
  allow_failure:
    exit_codes: [1, 3]
  cache:
    key: cuda-doctor-$CI_NODE_INDEX
    paths: [.cuda-doctor-cache]
    when: always
  artifacts:
    when: always
    paths: ["shard-*.json"]

cuda-doctor:
  extends: .cuda-doctor
  stage: report
  script:
    - cuda-doctor report shard-*.json --save cuda-doctor.xml
  artifacts:
    when: always
    reports:
      junit: cuda-doctor.xml
