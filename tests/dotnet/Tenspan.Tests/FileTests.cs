using System.IO.Compression;

namespace Tenspan.Tests;

public sealed class FileTests : LeakChecked
{
    [Fact]
    public void NpyIsLoadedAndMapped()
    {
        using Scratch file = new();
        TensorFile.SaveNpy(file.Path, Range(0f, 6).Reshape(2, 3).Reverse(1));
        Assert.Contains("'descr': '<f4'", File.ReadAllText(file.Path), StringComparison.Ordinal);
        Assert.Equal([2, 1, 0, 5, 4, 3], TensorFile.LoadNpy<float>(file.Path).AsSpan());
        Assert.Throws<InvalidCastException>(() => TensorFile.LoadNpy<int>(file.Path));
        NativeTensor<float> mapped = TensorFile.MapNpy<float>(file.Path);
        Assert.Equal([2, 1, 0, 5, 4, 3], mapped.ToArray());
        Refuses<InvalidOperationException>("Clone", () => mapped.AsReadOnlySpan());
#if NET
        Refuses<InvalidOperationException>("Lease", () => mapped.AsReadOnlySpan());
        Refuses<InvalidOperationException>("Lease", () => mapped.AsSpan());
        using TensorLease<float> lease = mapped.Lease();
        mapped.Dispose();
        Assert.Equal([2, 1, 0, 5, 4, 3], lease.ReadOnlySpan);
#endif
    }

    [Fact]
    public void ArchivesKeepNamesTypesAndMetadata()
    {
        using Scratch npz = new(), safetensors = new();
        Dictionary<string, AnyTensor> tensors = new() { ["größe"] = Create([1.5, 2]), ["steps"] = Scalar(3L) };
        TensorFile.SaveNpz(npz.Path, tensors, compress: true);
        TensorFile.SaveSafetensors(safetensors.Path, tensors, new Dictionary<string, string> { ["by"] = "me" });
        using (var zip = ZipFile.OpenRead(npz.Path)) Assert.NotNull(zip.GetEntry("größe.npy"));
        using TensorArchive first = TensorFile.OpenNpz(npz.Path), second = TensorFile.OpenSafetensors(safetensors.Path);
        Assert.All([first, second], archive =>
        {
            Assert.Equal(["größe", "steps"], archive.Names.Order());
            Assert.Equal([1.5, 2], archive.Load<double>("größe").ToArray());
            Assert.Equal(3, archive.LoadAll()["steps"].As<long>().ToScalar());
            Refuses<ArgumentException>("absent", () => archive.Load("absent"));
        });
        NativeTensor<double> mapped = second.Map<double>("größe");
        second.Dispose();
        Assert.Equal(("me", 2), (second.Metadata["by"], mapped[1]));
        Assert.Throws<ObjectDisposedException>(() => second.Load("steps"));
    }

    [Fact]
    public void SparseTextIsReadAndWritten()
    {
        using Scratch file = new();
        File.WriteAllText(file.Path, "1 qid:7 1:0.5 3:2\n-1 qid:7 2:4\n");
        LibsvmData<float> data = TensorFile.LoadLibsvm<float>(file.Path);
        Assert.Equal([1, -1], data.Labels.ToArray());
        TensorFile.SaveLibsvm(file.Path, data, firstIndex: 0);
        Assert.Equal("1 qid:7 0:0.5 2:2\n-1 qid:7 1:4\n", File.ReadAllText(file.Path));
        TensorFile.SaveMatrixMarket(file.Path, data.Features);
        Assert.Equal([0.5, 0, 2, 0, 4, 0], TensorFile.LoadMatrixMarket<double>(file.Path).ToDense().ToArray());
    }

    [Fact]
    public void LibsvmSaysItsFirstIndexAndRoundsNoLabel()
    {
        using Scratch train = new(), test = new();
        File.WriteAllText(train.Path, "1 2:5\n16777217 0:6\n");
        File.WriteAllText(test.Path, "1 1:7\n");
        Refuses<ArgumentException>("double", () => TensorFile.LoadLibsvm<float>(train.Path));
        LibsvmData<double> data = TensorFile.LoadLibsvm<double>(train.Path);
        Assert.Equal([1, 16777217], data.Labels.ToArray());
        Assert.Equal([0, 0, 5, 6, 0, 0], data.Features.ToDense().ToArray());
        Assert.Equal((0, 1), (data.FirstIndex, TensorFile.LoadLibsvm<double>(test.Path).FirstIndex));
        Assert.Equal([0, 7, 0], TensorFile.LoadLibsvm<double>(test.Path, 3, data.FirstIndex).Features.ToDense().ToArray());
        Assert.Throws<ArgumentOutOfRangeException>(() => TensorFile.LoadLibsvm<double>(test.Path, firstIndex: -1));
    }

    [Fact]
    public void ListsOfLabelsAreReadFromGzipAndWritten()
    {
        using Scratch file = new();
        using (GZipStream stream = new(File.Create(file.Path), CompressionMode.Compress))
            stream.Write("0,2 1:5\n 0:6\n"u8);
        LibsvmMultilabelData<float> data = TensorFile.LoadLibsvmMultilabel<float>(file.Path, classes: 4);
        Assert.Equal([1, 0, 1, 0, 0, 0, 0, 0], data.Labels.ToDense().ToArray());
        TensorFile.SaveLibsvmMultilabel(file.Path, data, data.FirstIndex);
        Assert.Equal("0,2 1:5\n 0:6\n", File.ReadAllText(file.Path));
    }

    [Fact]
    public void SparseNpzIsWrittenAndRead()
    {
        using Scratch file = new();
        TensorFile.SaveSparseNpz(file.Path, Range(0f, 6).Reshape(2, 3).ToSparse());
        using (TensorArchive archive = TensorFile.OpenNpz(file.Path))
            Assert.Equal([0, 2, 5], archive.Load<int>("indptr").ToArray());
        Assert.Equal([0, 1, 2, 3, 4, 5], TensorFile.LoadSparseNpz<double>(file.Path).ToDense().ToArray());
    }

    [Fact]
    public void BadFilesAndPathsAreRefused()
    {
        using Scratch file = new();
        Assert.Throws<FileNotFoundException>(() => TensorFile.LoadNpy(file.Path));
        File.WriteAllText(file.Path, "no tensor");
        Refuses<IOException>(file.Path, () => TensorFile.LoadNpy(file.Path));
        Refuses<IOException>(file.Path, () => TensorFile.OpenNpz(file.Path));
        Assert.Throws<ArgumentException>(() => TensorFile.SaveNpy(file.Path + "\0x", Scalar(1)));
        Assert.Throws<ArgumentException>(() => TensorFile.SaveNpy(file.Path, Identity<float>(2).ToSparse()));
        Assert.Equal("no tensor", File.ReadAllText(file.Path));
    }
}
