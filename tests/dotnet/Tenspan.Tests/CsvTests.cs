namespace Tenspan.Tests;

public sealed class CsvTests : LeakChecked
{
    private const string Stock = "Stock\r\nitem;größe;price\r\nnail;?;0,5\r\nbolt;4;1.250,25\r\n";

    [Fact]
    public void ASpreadsheetsTableIsRead()
    {
        using Scratch file = new();
        File.WriteAllText(file.Path, Stock, System.Text.Encoding.UTF8);
        CsvOptions chosen = new() { Columns = [-1, "größe"], Missing = ["?"] };
        CsvTable<double> table = TensorFile.LoadCsv<double>(file.Path, chosen);
        Assert.Equal(["price", "größe"], table.Names);
        Assert.Equal([0.5, double.NaN, 1250.25, 4], table.Values.ToArray());
        CsvOptions last = new() { NumbersOnly = true, SkipLines = 3, Header = false, MaxRows = 1, DecimalMark = ',' };
        Assert.Equal([4, 1250.25f], TensorFile.LoadCsv<float>(file.Path, last).Values.ToArray());
    }

    [Fact]
    public void ErrorsNameTheCause()
    {
        using Scratch file = new();
        File.WriteAllText(file.Path, Stock);
        Refuses<IOException>("line 3, column 1 ('item')", () => TensorFile.LoadCsv<double>(file.Path));
        Refuses<ArgumentException>("'cost'", () => TensorFile.LoadCsv<double>(file.Path, new() { Columns = ["cost"] }));
        Refuses<ArgumentException>("cannot hold", () => TensorFile.LoadCsv<long>(file.Path, new() { Columns = [2] }));
        Refuses<ArgumentException>("ASCII", () => TensorFile.LoadCsv<double>(file.Path, new() { Separator = '§' }));
        Assert.Throws<ArgumentOutOfRangeException>(() => TensorFile.LoadCsv<double>(file.Path, new() { MaxRows = 0 }));
    }

    [Fact]
    public void ASavedTableIsReadInBatches()
    {
        using Scratch file = new();
        TensorFile.SaveCsv(file.Path, Create([0.5, 1, 2, 3, 4, 5]).Reshape(3, 2), ["=a", "b"], ';', ',');
        Assert.Equal("\"'=a\";b\n0,5;1\n2;3\n4;5\n", File.ReadAllText(file.Path));
        CsvReader<double> reader = TensorFile.OpenCsv<double>(file.Path);
        Assert.Equal(["=a", "b"], reader.Names);
        Assert.Equal([0.5, 1, 2, 3], reader.Next(2)!.ToArray());
        Assert.Equal([4, 5], reader.Next(2)!.ToArray());
        Assert.Null(reader.Next(2));
        reader.Rewind();
        NativeTensor<double> first = reader.Next(1)!;
        reader.Dispose();
        Assert.Equal([0.5, 1], first.ToArray());
        Assert.Throws<ObjectDisposedException>(() => reader.Next(1));
    }
}
