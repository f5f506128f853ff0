# shellcheck shell=bash
# The libraries that the tests exchange tensors and files with.

# Prints the prefix that holds them.
peers_prefix() {
  conda_prefix peer-libraries python=3.12 numpy=2.5.4 scipy=1.18.1 pytorch-cpu=2.10.0 safetensors=0.8.0 eigen=5.0.1 \
    xtensor=0.27.1 mdspan=0.6.0 onnx=1.21.0 'onnxruntime=1.24.2=*cpu*' scikit-learn=1.9.1
}
