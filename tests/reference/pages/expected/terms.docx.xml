<parts>
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
 <w:body>
  <w:p>
   <w:pPr><w:pStyle w:val="TableCaption"/><w:keepNext/><w:ind w:left="2458" w:right="2458"/></w:pPr>
   <w:r><w:t>Output and R&amp;D</w:t></w:r>
  </w:p>
  <w:tbl>
   <w:tblPr>
    <w:tblW w:w="4445" w:type="dxa"/>
    <w:jc w:val="center"/>
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar>
     <w:left w:w="40" w:type="dxa"/>
     <w:right w:w="40" w:type="dxa"/>
    </w:tblCellMar>
    <w:tblCaption w:val="Output and R&amp;D"/>
   </w:tblPr>
   <w:tblGrid><w:gridCol w:w="2075"/><w:gridCol w:w="1150"/><w:gridCol w:w="1220"/></w:tblGrid>
   <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="2370" w:type="dxa"/><w:gridSpan w:val="2"/><w:tcBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="000000"/></w:pBdr><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Least squares</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(1)</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(2)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(Intercept)</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="385"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>1.78</w:t></w:r>
      <w:r><w:rPr><w:sz w:val="20"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>***</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="385"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(0.12)</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>R&amp;D</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="385"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>1.02</w:t></w:r>
      <w:r><w:rPr><w:sz w:val="20"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>***</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="455"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>0.80</w:t></w:r>
      <w:r><w:rPr><w:sz w:val="20"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>***</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="385"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(0.09)</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="455"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(0.06)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Demand squared</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="455"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>−0.04</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="455"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(0.08)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Firm fixed effects</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>No</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Yes</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:i/><w:sz w:val="20"/></w:rPr><w:t>R</w:t></w:r>
      <w:r><w:rPr><w:sz w:val="20"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="385"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>0.36</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="455"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>0.62</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2075" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Num. obs.</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1150" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>212</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="1220" w:type="dxa"/><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>212</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
  </w:tbl>
  <w:p>
   <w:pPr><w:pStyle w:val="TableNote"/><w:keepLines/><w:ind w:left="2458" w:right="2458"/></w:pPr>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t>In parentheses: classical standard errors in (1); standard errors clustered by firm (23 clusters) in (2).</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve"> </w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve">About 5% of firm_years are </w:t></w:r>
   <w:r><w:rPr><w:i/><w:sz w:val="18"/></w:rPr><w:t>missing</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t>.</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve"> </w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>***</w:t></w:r>
   <w:r><w:rPr><w:i/><w:sz w:val="18"/></w:rPr><w:t>p</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve"> &lt; 0.001</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve">; </w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>**</w:t></w:r>
   <w:r><w:rPr><w:i/><w:sz w:val="18"/></w:rPr><w:t>p</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve"> &lt; 0.01</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve">; </w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>*</w:t></w:r>
   <w:r><w:rPr><w:i/><w:sz w:val="18"/></w:rPr><w:t>p</w:t></w:r>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t xml:space="preserve"> &lt; 0.05</w:t></w:r>
  </w:p>
  <w:sectPr>
   <w:pgSz w:w="12240" w:h="15840"/>
   <w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/>
  </w:sectPr>
 </w:body>
</w:document>
</parts>
