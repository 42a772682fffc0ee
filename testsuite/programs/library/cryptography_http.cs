// Hashes, ciphers and signatures, and HTTP over TLS to a server of the test's own on the loopback interface.
// Not on win-x64: Wine 8 does not implement a property of RSA keys that .NET reads.
// Not on linux-arm64: the emulator has no OpenSSL to load.
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading.Tasks;

static class Program
{
    static void Show(string label, object? value) => Console.WriteLine(label + ": " + (value is byte[] bytes ? Convert.ToHexString(bytes) : value));

    static void Primitives()
    {
        byte[] message = "abc"u8.ToArray(), key = SHA256.HashData(message);
        Show("sha256", key);
        Show("hmac", HMACSHA1.HashData(key, message));
        Show("pbkdf2", Rfc2898DeriveBytes.Pbkdf2("password", message, 10, HashAlgorithmName.SHA512, 12));

        using var aes = Aes.Create();
        aes.Key = key;
        byte[] cipher = aes.EncryptCbc(message, new byte[16]), tag = new byte[16];
        Show("aes", $"{Convert.ToHexString(cipher)} {Encoding.ASCII.GetString(aes.DecryptCbc(cipher, new byte[16]))}");
        using var gcm = new AesGcm(key, tag.Length);
        gcm.Encrypt(new byte[12], message, message, tag);
        Show("gcm", tag);
        tag[0] ^= 1;
        try { gcm.Decrypt(new byte[12], message, tag, message); }
        catch (CryptographicException exception) { Show("forged", exception.GetType().Name); }

        using var rsa = RSA.Create(1024);
        byte[] signature = rsa.SignData(key, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        Show("rsa", $"{rsa.VerifyData(key, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)} {rsa.VerifyData(tag, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)}");
    }

    static async Task Serve(TcpListener listener, X509Certificate2 certificate)
    {
        using TcpClient client = await listener.AcceptTcpClientAsync();
        await using var stream = new SslStream(client.GetStream());
        await stream.AuthenticateAsServerAsync(certificate);
        using var reader = new StreamReader(stream);
        string? request = await reader.ReadLineAsync();
        while (await reader.ReadLineAsync() is { Length: > 0 }) { }
        var body = new char[4];
        await reader.ReadBlockAsync(body);
        await stream.WriteAsync(Encoding.ASCII.GetBytes(
            $"HTTP/1.1 201 Created\r\nX-Request: {request}\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{new string(body)}\r\n5\r\n pong\r\n0\r\n\r\n"));
    }

    static async Task Main()
    {
        Primitives();

        using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        using X509Certificate2 certificate = new CertificateRequest("CN=loopback", key, HashAlgorithmName.SHA256)
            .CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        Task server = Serve(listener, certificate);

        var handler = new SocketsHttpHandler { UseProxy = false };
        handler.SslOptions.RemoteCertificateValidationCallback = (_, offered, _, _) => offered!.GetCertHashString() == certificate.Thumbprint;
        using var http = new HttpClient(handler);
        using HttpResponseMessage response = await http.PostAsync($"https://{listener.LocalEndpoint}/echo?a=b c", new StringContent("ping"));
        Show("https", $"{response.StatusCode} [{string.Join(",", response.Headers.GetValues("X-Request"))}] {await response.Content.ReadAsStringAsync()}");
        await server;
    }
}
