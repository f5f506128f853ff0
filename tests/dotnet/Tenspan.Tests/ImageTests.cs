namespace Tenspan.Tests;

public sealed class ImageTests : LeakChecked
{
    private static readonly byte[] Pixels = [0, 10, 200, 20, 30, 100, 40, 50, 0, 60, 70, 100];

    [Fact]
    public void BytesAreResizedNormalisedAndMadeChannelsFirst()
    {
        using NativeTensor<byte> image = Wrap(Pixels, [1, 2, 2, 3]);
        using NativeTensor<float> input = Layer.PrepareImage(image, [1, 2], [20, 30, 100], [2], scale: 1);
        Assert.Equal([1, 3, 1, 2], input.Shape);
        Assert.Equal([0, 10, 0, 10, 0, 0], input.ToArray());
        Layer.PrepareImage(
            image, [1, 2], interpolation: Interpolation.Nearest, alignment: ResizeAlignment.Start, destination: input);
        Near([0, 20, 10, 30, 200, 100], [.. input.ToArray().Select(value => value * 255.0)], 1e-6);
        Refuses<ArgumentException>("mean has 2 entries", () => Layer.PrepareImage(image, [2], [1, 2]));
    }

    [Fact]
    public void ResizingBytesGivesBytes()
    {
        using NativeTensor<byte> image = Wrap(Pixels, [1, 3, 2, 2]);
        using NativeTensor<byte> small = Layer.Resize(image, [1, 2]);
        Assert.Equal([100, 15, 35, 75, 35, 80], small.ToArray());
    }
}
