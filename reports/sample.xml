<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cuda-doctor" tests="13" failures="1" errors="0">
  <testsuite name="cuda-doctor" tests="13" failures="1" errors="0" skipped="0">
    <testcase classname="cuda-doctor.layout-mismatch" name="Particle (particle.h:4)" file="particle.h" line="4">
      <failure type="error" message="Particle is 32 bytes on the host and 24 on the device">Particle is 32 bytes on the host and 24 on the device
             host                device (sm_75)
  mass       byte 0 (16 bytes)   byte 0 (8 bytes)
  position   byte 16 (4 bytes)   byte 8 (4 bytes)   &lt;- first difference
  velocity   byte 20 (4 bytes)   byte 12 (4 bytes)
  (size)     32 bytes            24 bytes
  
  path:  kernel advance &gt; parameter 1
  in:    main.cu (sm_75)
  cause: long double, which device code stores as an 8-byte double
fix: Use double instead of long double.
reproduce: cuda-doctor check --no-probes main.cu</failure>
    </testcase>
    <testcase classname="cuda-doctor.half-operator-missing" name="bfloat16-builtin-operators">
      <system-out>note: Code that uses the built-in operators of __nv_bfloat16 does not compile with -D__CUDA_NO_BFLOAT16_OPERATORS__
  probes/bfloat16-builtin-operators/bfloat16-builtin-operators.cu(9): error: more than one conversion function from "const __nv_bfloat16" to a built-in type applies:
  compiles default flags
  fails    -D__CUDA_NO_BFLOAT16_OPERATORS__
  compiles -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr --compiler-options -fPIC -std=c++17
fix (verified): Compile it with default flags
fix: Leave the operators on (-U__CUDA_NO_BFLOAT16_OPERATORS__ undoes the macro), or call __hadd and __heq
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.half-operator-ambiguity" name="bfloat16-operators">
      <system-out>note: Code that defines its own operator== for __nv_bfloat16 does not compile with default flags
  probes/bfloat16-operators/bfloat16-operators.cu(13): error: more than one operator "==" matches these operands:
  fails    default flags
  compiles -D__CUDA_NO_BFLOAT16_OPERATORS__
  fails    -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr --compiler-options -fPIC -std=c++17
fix (verified): Compile it with -D__CUDA_NO_BFLOAT16_OPERATORS__
    -D__CUDA_NO_BFLOAT16_OPERATORS__
fix: Turn the operators of cuda_bf16.h off, or delete your own
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.half-operator-missing" name="half-builtin-operators">
      <system-out>note: Code that uses the built-in operators of half does not compile with -D__CUDA_NO_HALF_OPERATORS__
  probes/half-builtin-operators/half-builtin-operators.cu(9): error: more than one conversion function from "const half" to a built-in type applies:
  compiles default flags
  compiles -DCUDA_NO_HALF_OPERATORS
  fails    -D__CUDA_NO_HALF_OPERATORS__
  fails    -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr --compiler-options -fPIC -std=c++17
  compiles -std=c++17
  compiles -std=c++20
  compiles -rdc=true
fix (verified): Compile it with default flags
fix: Leave the operators on (-U__CUDA_NO_HALF_OPERATORS__ undoes the macro), or call __hadd and __heq
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.half-operator-ambiguity" name="half-operators">
      <system-out>note: Code that defines its own operator== for half does not compile with default flags
  probes/half-operators/half-operators.cu(13): error: more than one operator "==" matches these operands:
  fails    default flags
  fails    -DCUDA_NO_HALF_OPERATORS
  compiles -D__CUDA_NO_HALF_OPERATORS__
  compiles -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr --compiler-options -fPIC -std=c++17
  fails    -std=c++17
  fails    -std=c++20
  fails    -rdc=true
fix (verified): Compile it with -D__CUDA_NO_HALF_OPERATORS__
    -D__CUDA_NO_HALF_OPERATORS__
fix: Turn the operators of cuda_fp16.h off, or delete your own
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-mismatch" name="AlignedInPack">
      <system-out>note: With CUDA 13.0.88, avoid a member with alignas inside #pragma pack: AlignedInPack is 12 bytes on the host and 32 on the device (probe alignas-packing)
           host               device (sm_75)
  tag      byte 0 (1 byte)    byte 0 (1 byte)
  value    byte 4 (4 bytes)   byte 16 (4 bytes)  &lt;- first difference
  last     byte 8 (1 byte)    byte 20 (1 byte)
  (size)   12 bytes           32 bytes
fix (verified): Declare the type outside #pragma pack
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-mismatch" name="WithLongDouble">
      <system-out>note: With CUDA 13.0.88, avoid a long double member: WithLongDouble is 48 bytes on the host and 40 on the device (probe long-double)
           host                 device (sm_75)
  tag      byte 0 (1 byte)      byte 0 (1 byte)
  value    byte 16 (16 bytes)   byte 16 (8 bytes)
  last     byte 32 (4 bytes)    byte 24 (4 bytes)  &lt;- first difference
  (size)   48 bytes             40 bytes
fix (verified): Use double
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-mismatch" name="WithTwoStatelessMembers">
      <system-out>note: With CUDA 13.0.88, avoid [[no_unique_address]] members: WithTwoStatelessMembers is 4 bytes on the host and 8 on the device (probe no-unique-address)
           host               device (sm_75)
  value    byte 0 (4 bytes)   byte 4 (4 bytes)  &lt;- first difference
  (size)   4 bytes            8 bytes
fix (verified): Drop [[no_unique_address]] from types that reach the device
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-mismatch" name="SecondBase">
      <system-out>note: With CUDA 13.0.88, avoid a second base class that has tail padding and is more strictly aligned than the first: SecondBase is 40 bytes on the host and 32 on the device (probe second-base)
           host                device (sm_75)
  label    byte 0 (4 bytes)    byte 0 (4 bytes)
  clock    byte 8 (4 bytes)    byte 4 (4 bytes)   &lt;- first difference
  ticks    byte 16 (8 bytes)   byte 12 (8 bytes)
  laps     byte 24 (4 bytes)   byte 20 (4 bytes)
  first    byte 28 (4 bytes)   byte 20 (4 bytes)
  last     byte 32 (4 bytes)   byte 24 (4 bytes)
  (size)   40 bytes            32 bytes
fix (verified): List the most strictly aligned base first
reproduce: cuda-doctor check --nvcc /usr/local/cuda/bin/nvcc --arch sm_75</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-not-portable" name="MatrixFunctor&lt;float&gt;">
      <system-out>note: On 32-bit Windows, MatrixFunctor&lt;float&gt; is 64 bytes for MSVC and 68 on the device (probe matrix-functor)
  32-bit Windows            MSVC  device
    input                      0       4
    weights                   16      20
    bias                      32      36
    output                    48      52
    size                      64      68
  64-bit Windows            MSVC  device
    input                      0       8
    weights                   24      32
    bias                      48      56
    output                    72      80
    size                      96     104
fix (verified): Begin the type with a member that does not have the same empty base</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-not-portable" name="ThreeEmptyBases">
      <system-out>note: On 32-bit Windows, ThreeEmptyBases is 6 bytes for MSVC and 4 on the device (probe three-empty-bases)
  32-bit Windows            MSVC  device
    tag                        2       0
    value                      4       2
    size                       6       4
  64-bit Windows            MSVC  device
    tag                        2       0
    value                      4       2
    size                       6       4
fix (verified): Give a type at most one direct empty base: derive the empty classes from one another</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-not-portable" name="TwoEmptyBases">
      <system-out>note: On 32-bit Windows, TwoEmptyBases is 8 bytes for MSVC and 4 on the device (probe two-empty-bases)
  32-bit Windows            MSVC  device
    value                      4       0
    size                       8       4
  64-bit Windows            MSVC  device
    value                      4       0
    size                       8       4
fix (verified): Give a type at most one direct empty base: derive the empty classes from one another</system-out>
    </testcase>
    <testcase classname="cuda-doctor.layout-not-portable" name="DiamondLeft">
      <system-out>note: On 64-bit Windows, DiamondLeft is 24 bytes for MSVC and 16 on the device (probe virtual-bases)
  32-bit Windows            MSVC  device
    left                       4       4
    shared                     8       8
    size                      12      12
  64-bit Windows            MSVC  device
    left                       8       8
    shared                    16      12
    size                      24      16
fix: Pass a plain struct with the same data, and build the object on the device</system-out>
    </testcase>
    <system-out>Failed: 1 error, 12 notes.</system-out>
  </testsuite>
</testsuites>
