if Base.find_package("BFloat16s") === nothing
    skip("the BFloat16 tests", "BFloat16s is not on the load path")
else
    using BFloat16s: BFloat16

    # Summed in BFloat16 itself, ones would stop at 256.
    @test Millrace.scan(ones(BFloat16, 1024))[end] === BFloat16(1024)
    @test Millrace.scan(Float32, ones(BFloat16, 1001))[end] === 1001.0f0
    @test Millrace.histogram(BFloat16[0, 1, 1], 2).counts == [1, 2]
end
