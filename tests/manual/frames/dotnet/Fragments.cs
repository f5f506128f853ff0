using System.Numerics.Tensors;
using Tenspan;
using Floats = Tenspan.NativeTensor<float>;

static class Fragments
{
    static Floats Lifetimes(Floats x, Floats weights, Floats bias)
    {
        // sample docs/dotnet.md 2
        // sample docs/dotnet.md 3
    }

    static void Training()
    {
        // sample docs/dotnet.md 4
    }

    static void Variables(Floats images, NativeTensor<long> labels)
    {
        // sample docs/gradients.md 3
    }

    static void Layers(Floats weight, Floats bias, Floats image, Floats weightIh, Floats weightHh, Floats biasIh,
        Floats biasHh, Floats sequence, Floats nextSequence)
    {
        // sample docs/layers.md 3
    }

    static void Image(byte[] rgb, int height, int width)
    {
        // sample docs/vision.md 2
    }

    static void Systems(Floats a, Floats b, Floats batch)
    {
        // sample docs/linalg.md 4
    }

    static void Spectra(Floats image)
    {
        // sample docs/fft.md 5
    }

    static void Tables()
    {
        // sample docs/tables.md 5
    }

    static void Solvers(SparseTensor<float> a, Floats b)
    {
        // sample docs/solvers.md 7
    }

    static void Models(Floats observations, Floats memory, CancellationToken cancellationToken)
    {
        // sample docs/onnx.md 9
    }
}
