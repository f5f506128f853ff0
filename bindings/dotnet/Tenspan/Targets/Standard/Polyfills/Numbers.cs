global using Int128 = System.Numerics.BigInteger;

namespace Tenspan;

/// <summary>Lets a tensor of 16-bit floats be held as an <see cref="AnyTensor"/>, and printed.</summary>
internal readonly struct Half(ushort bits)
{
    public override string ToString()
    {
        (int exponent, int fraction) = ((bits >> 10) & 0x1F, bits & 0x3FF);
        double magnitude = exponent switch
        {
            0 => Math.ScaleB(fraction, -24),
            0x1F => fraction == 0 ? double.PositiveInfinity : double.NaN,
            _ => Math.ScaleB(0x400 + fraction, exponent - 25),
        };
        return FormattableString.Invariant($"{(bits >= 0x8000 ? -magnitude : magnitude):G5}");
    }
}

internal static class BitOperations
{
    public static int Log2(ulong value)
    {
        int exponent = 0;
        while ((value >>= 1) != 0) exponent++;
        return exponent;
    }
}

/// <summary>The arithmetic that later runtimes have.</summary>
internal static class Numbers
{
    extension(Math)
    {
        public static double ScaleB(double value, int exponent) => value * Math.Pow(2, exponent);
    }

    extension(BitConverter)
    {
        public static float UInt32BitsToSingle(uint bits) => BitConverter.Int32BitsToSingle((int)bits);

        public static uint SingleToUInt32Bits(float value) => (uint)BitConverter.SingleToInt32Bits(value);
    }
}
