' Resume leaves a catch for the middle of its own try.
Public Module Errors
    Public Function ResumeNext(zero As Integer) As String
        Dim trail = "a"
        On Error Resume Next
        trail &= 1 \ zero
        trail &= "b"
        trail &= CByte(zero - 1)
        Return trail & Err.Number
    End Function

    Public Function Retry(divisor As Integer) As String
        Dim trail = ""
        On Error GoTo Mend
        trail &= 12 \ divisor
        Return trail
Mend:
        trail &= "mended "
        divisor = 4
        Resume
    End Function
End Module
