using BenchmarkDotNet.Attributes;

namespace Tenspan.Benchmarks;

/// <summary>From a photo's bytes, 1,280 by 720, to a square of normalised floats with its channels first.</summary>
public class Image
{
    private const int Height = 720, Width = 1280;
    private static readonly double[] Mean = [0.485, 0.456, 0.406], Deviation = [0.229, 0.224, 0.225];

    private readonly byte[] pixels = new byte[Height * Width * 3];
    private float[] result = [];

    [Params(224, 640)]
    public int Size { get; set; }

    [GlobalSetup]
    public void Prepare()
    {
        for (int index = 0; index < pixels.Length; index++) pixels[index] = (byte)(index * 31 % 251);
        result = new float[3 * Size * Size];
    }

    [Benchmark]
    public void Tenspan()
    {
        using NativeTensor<byte> image = NativeTensor.Wrap(pixels, [Height, Width, 3]);
        using NativeTensor<float> input = NativeTensor.Wrap(result, [3, Size, Size]);
        Layer.PrepareImage(image, [Size, Size], Mean, Deviation, destination: input);
    }

    /// <summary>With whatever depends only on the column or the channel worked out beforehand.</summary>
    [Benchmark]
    public void PlainLoop()
    {
        (int First, int Second, float Past)[] columns = [.. Enumerable.Range(0, Size).Select(x => Taps(x, Width))];
        float[] scales = [.. Deviation.Select(deviation => (float)(1 / (255 * deviation)))];
        float[] shifts = [.. Mean.Zip(Deviation, (mean, deviation) => (float)(-mean / deviation))];
        for (int y = 0; y < Size; y++)
        {
            (int top, int bottom, float down) = Taps(y, Height);
            ReadOnlySpan<byte> above = pixels.AsSpan(top * Width), below = pixels.AsSpan(bottom * Width);
            for (int x = 0; x < Size; x++)
            {
                (int left, int right, float across) = columns[x];
                for (int channel = 0; channel < 3; channel++)
                {
                    float upper = float.Lerp(above[left + channel], above[right + channel], across);
                    float lower = float.Lerp(below[left + channel], below[right + channel], across);
                    result[(channel * Size + y) * Size + x] =
                        float.Lerp(upper, lower, down) * scales[channel] + shifts[channel];
                }
            }
        }
    }

    /// <summary>The two pixels round a place, each times the channels, and how far it lies past the first.</summary>
    private (int First, int Second, float Past) Taps(int place, int extent)
    {
        float source = Math.Max((place + 0.5f) * extent / Size - 0.5f, 0);
        return (3 * (int)source, 3 * Math.Min((int)source + 1, extent - 1), source - (int)source);
    }
}
