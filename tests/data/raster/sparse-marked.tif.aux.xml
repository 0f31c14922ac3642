<PAMDataset>
  <PAMRasterBand band="1">
    <NoDataValue>6.00000000000000E+00</NoDataValue>
  </PAMRasterBand>
</PAMDataset>
