// Two objects of one type cannot share an address under the Itanium rules, so a first member that
// has the functor's own empty base is moved. MSVC leaves it at offset 0.
#include <cuda_doctor/layout_probe.cuh>

struct Expression {};

template <class Scalar>
struct ScalarExpression : Expression {};

template <class Scalar>
struct Operation : ScalarExpression<Scalar> {};

template <class Scalar>
struct Matrix : ScalarExpression<Scalar> {
  Scalar* values;
  Scalar* gradients;
  int rows;
  int columns;
};

template <class Scalar>
struct MatrixFunctor : Operation<Scalar> {
  Matrix<Scalar> input;
  Matrix<Scalar> weights;
  Matrix<Scalar> bias;
  Matrix<Scalar> output;

  __device__ void operator()(int i) const {
    output.values[i] = input.values[i] * weights.values[i] + bias.values[i];
  }
};

template <class Scalar>
struct CountedFunctor : Operation<Scalar> {
  int count;
  Matrix<Scalar> input;
  Matrix<Scalar> output;
};

CUDA_DOCTOR_LAYOUT(MatrixFunctor<float>) {
  CUDA_DOCTOR_MEMBER(input);
  CUDA_DOCTOR_MEMBER(weights);
  CUDA_DOCTOR_MEMBER(bias);
  CUDA_DOCTOR_MEMBER(output);
}

CUDA_DOCTOR_LAYOUT(CountedFunctor<float>) {
  CUDA_DOCTOR_MEMBER(count);
  CUDA_DOCTOR_MEMBER(input);
  CUDA_DOCTOR_MEMBER(output);
}
