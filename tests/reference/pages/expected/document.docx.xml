<parts>
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">
 <w:body>
  <w:p>
   <w:pPr><w:pStyle w:val="Title"/></w:pPr>
   <w:r><w:t>Output and research</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Author"/></w:pPr>
   <w:r><w:t>First Author</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Date"/></w:pPr>
   <w:r><w:t>31 January 2020</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Date"/></w:pPr>
   <w:r><w:t>Total: 2 points</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Normal"/><w:spacing w:before="0" w:after="0" w:line="200" w:lineRule="exact"/></w:pPr>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Heading1"/><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>
   <w:bookmarkStart w:id="2" w:name="_Ref2"/>
   <w:r><w:t>The model</w:t></w:r>
   <w:bookmarkEnd w:id="2"/>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="BodyText"/></w:pPr>
   <w:r><w:t xml:space="preserve">As in </w:t></w:r>
   <w:r><w:t>Ash and Bee</w:t></w:r>
   <w:r><w:t xml:space="preserve"> (</w:t></w:r>
   <w:hyperlink w:anchor="_Ref1">
    <w:r><w:t>2001</w:t></w:r>
   </w:hyperlink>
   <w:r><w:t>)</w:t></w:r>
   <w:r><w:t xml:space="preserve">, </w:t></w:r>
   <w:r><w:t>Equation (</w:t></w:r>
   <w:r><w:fldChar w:fldCharType="begin"/></w:r>
   <w:r><w:instrText xml:space="preserve"> REF _Ref3 \h \* MERGEFORMAT </w:instrText></w:r>
   <w:r><w:fldChar w:fldCharType="separate"/></w:r>
   <w:r><w:t>1</w:t></w:r>
   <w:r><w:fldChar w:fldCharType="end"/></w:r>
   <w:r><w:t>)</w:t></w:r>
   <w:r><w:t xml:space="preserve"> has </w:t></w:r>
   <w:r><w:rPr><w:i/></w:rPr><w:t>one</w:t></w:r>
   <w:r><w:t xml:space="preserve"> slope.</w:t></w:r>
   <w:bookmarkStart w:id="4" w:name="_Ref4"/>
   <w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteReference w:id="1"/></w:r>
   <w:bookmarkEnd w:id="4"/>
  </w:p>
  <w:tbl>
   <w:tblPr>
    <w:tblW w:w="9360" w:type="dxa"/>
    <w:jc w:val="center"/>
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar>
     <w:left w:w="0" w:type="dxa"/>
     <w:right w:w="0" w:type="dxa"/>
    </w:tblCellMar>
   </w:tblPr>
   <w:tblGrid><w:gridCol w:w="720"/><w:gridCol w:w="7920"/><w:gridCol w:w="720"/></w:tblGrid>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="720" w:type="dxa"/><w:vAlign w:val="center"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="Equation"/></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="7920" w:type="dxa"/><w:vAlign w:val="center"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="Equation"/></w:pPr>
      <m:oMathPara>
       <m:oMath>
        <m:sSub>
         <m:e>
          <m:r><m:t>y</m:t></m:r>
         </m:e>
         <m:sub>
          <m:r><m:t>i</m:t></m:r>
         </m:sub>
        </m:sSub>
        <m:r><m:rPr><m:sty m:val="p"/></m:rPr><m:t>=</m:t></m:r>
        <m:r><m:t>α</m:t></m:r>
        <m:r><m:rPr><m:sty m:val="p"/></m:rPr><m:t>+</m:t></m:r>
        <m:r><m:t>β</m:t></m:r>
        <m:sSub>
         <m:e>
          <m:r><m:t>x</m:t></m:r>
         </m:e>
         <m:sub>
          <m:r><m:t>i</m:t></m:r>
         </m:sub>
        </m:sSub>
       </m:oMath>
      </m:oMathPara>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="720" w:type="dxa"/><w:vAlign w:val="center"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="Equation"/><w:jc w:val="right"/></w:pPr>
      <w:r><w:t>(</w:t></w:r>
      <w:bookmarkStart w:id="3" w:name="_Ref3"/>
      <w:fldSimple w:instr=" SEQ Equation \* ARABIC ">
       <w:r><w:t>1</w:t></w:r>
      </w:fldSimple>
      <w:bookmarkEnd w:id="3"/>
      <w:r><w:t>)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
  </w:tbl>
  <w:p>
   <w:pPr><w:pStyle w:val="Normal"/><w:spacing w:before="0" w:after="0" w:line="20" w:lineRule="exact"/></w:pPr>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Heading2"/><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr>
   <w:bookmarkStart w:id="5" w:name="_Ref5"/>
   <w:r><w:t>The estimate</w:t></w:r>
   <w:bookmarkEnd w:id="5"/>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="BodyText"/></w:pPr>
   <w:r><w:t xml:space="preserve">Table </w:t></w:r>
   <w:r><w:fldChar w:fldCharType="begin"/></w:r>
   <w:r><w:instrText xml:space="preserve"> REF _Ref6 \h \* MERGEFORMAT </w:instrText></w:r>
   <w:r><w:fldChar w:fldCharType="separate"/></w:r>
   <w:r><w:t>1</w:t></w:r>
   <w:r><w:fldChar w:fldCharType="end"/></w:r>
   <w:r><w:t xml:space="preserve"> fits the model of </w:t></w:r>
   <w:r><w:t xml:space="preserve">Section </w:t></w:r>
   <w:r><w:fldChar w:fldCharType="begin"/></w:r>
   <w:r><w:instrText xml:space="preserve"> REF _Ref2 \r \h </w:instrText></w:r>
   <w:r><w:fldChar w:fldCharType="separate"/></w:r>
   <w:r><w:t>1</w:t></w:r>
   <w:r><w:fldChar w:fldCharType="end"/></w:r>
   <w:r><w:t>.</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="TableCaption"/><w:keepNext/><w:ind w:left="2458" w:right="2458"/></w:pPr>
   <w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">Table </w:t></w:r>
   <w:bookmarkStart w:id="6" w:name="_Ref6"/>
   <w:fldSimple w:instr=" SEQ Table \* ARABIC ">
    <w:r><w:rPr><w:b/></w:rPr><w:t>1</w:t></w:r>
   </w:fldSimple>
   <w:bookmarkEnd w:id="6"/>
   <w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">. </w:t></w:r>
   <w:r><w:t>The estimate</w:t></w:r>
  </w:p>
  <w:tbl>
   <w:tblPr>
    <w:tblW w:w="4444" w:type="dxa"/>
    <w:jc w:val="center"/>
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar>
     <w:left w:w="40" w:type="dxa"/>
     <w:right w:w="40" w:type="dxa"/>
    </w:tblCellMar>
    <w:tblCaption w:val="The estimate"/>
   </w:tblPr>
   <w:tblGrid><w:gridCol w:w="2351"/><w:gridCol w:w="2093"/></w:tblGrid>
   <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2351" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="000000"/><w:bottom w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="2093" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="000000"/><w:bottom w:val="single" w:sz="4" w:space="0" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(1)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2351" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Research</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="2093" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="857"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>1.02</w:t></w:r>
      <w:r><w:rPr><w:sz w:val="20"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>***</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2351" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/><w:rPr><w:sz w:val="20"/></w:rPr></w:pPr>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="2093" w:type="dxa"/></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:tabs><w:tab w:val="decimal" w:pos="857"/></w:tabs></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>(0.09)</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
   <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    <w:tc>
     <w:tcPr><w:tcW w:w="2351" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="000000"/><w:bottom w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>Num. obs.</w:t></w:r>
     </w:p>
    </w:tc>
    <w:tc>
     <w:tcPr><w:tcW w:w="2093" w:type="dxa"/><w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="000000"/><w:bottom w:val="single" w:sz="8" w:space="0" w:color="000000"/></w:tcBorders></w:tcPr>
     <w:p>
      <w:pPr><w:pStyle w:val="TableText"/><w:keepNext/><w:jc w:val="center"/></w:pPr>
      <w:r><w:rPr><w:sz w:val="20"/></w:rPr><w:t>212</w:t></w:r>
     </w:p>
    </w:tc>
   </w:tr>
  </w:tbl>
  <w:p>
   <w:pPr><w:pStyle w:val="TableNote"/><w:keepLines/><w:ind w:left="2458" w:right="2458"/></w:pPr>
   <w:r><w:rPr><w:sz w:val="18"/></w:rPr><w:t>Classical standard errors in parentheses.</w:t></w:r>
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
  <w:p>
   <w:pPr><w:pStyle w:val="ExerciseTitle"/></w:pPr>
   <w:r><w:t xml:space="preserve">Exercise </w:t></w:r>
   <w:bookmarkStart w:id="7" w:name="_Ref7"/>
   <w:fldSimple w:instr=" SEQ Exercise \* ARABIC ">
    <w:r><w:t>1</w:t></w:r>
   </w:fldSimple>
   <w:bookmarkEnd w:id="7"/>
   <w:r><w:t xml:space="preserve">. </w:t></w:r>
   <w:r><w:t>The sign</w:t></w:r>
   <w:r><w:t xml:space="preserve"> (2 points)</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="BodyText"/></w:pPr>
   <w:r><w:t>Is the slope positive?</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="SolutionTitle"/></w:pPr>
   <w:r><w:t>Solution</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="BodyText"/></w:pPr>
   <w:r><w:t>Yes.</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Heading1"/><w:numPr><w:ilvl w:val="0"/><w:numId w:val="0"/></w:numPr></w:pPr>
   <w:r><w:t>References</w:t></w:r>
  </w:p>
  <w:p>
   <w:pPr><w:pStyle w:val="Bibliography"/></w:pPr>
   <w:bookmarkStart w:id="1" w:name="_Ref1"/>
   <w:r><w:t xml:space="preserve">Ash, A., and B. Bee. 2001. “An Example.” </w:t></w:r>
   <w:r><w:rPr><w:i/></w:rPr><w:t>Journal of Examples</w:t></w:r>
   <w:r><w:t xml:space="preserve"> 3: 1–10.</w:t></w:r>
   <w:bookmarkEnd w:id="1"/>
  </w:p>
  <w:sectPr>
   <w:headerReference w:type="default" r:id="rId1"/>
   <w:headerReference w:type="first" r:id="rId2"/>
   <w:footerReference w:type="default" r:id="rId3"/>
   <w:footerReference w:type="first" r:id="rId4"/>
   <w:pgSz w:w="12240" w:h="15840"/>
   <w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/>
   <w:titlePg/>
  </w:sectPr>
 </w:body>
</w:document>
<w:footnotes xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
 <w:footnote w:type="separator" w:id="-1">
  <w:p>
   <w:r><w:separator/></w:r>
  </w:p>
 </w:footnote>
 <w:footnote w:type="continuationSeparator" w:id="0">
  <w:p>
   <w:r><w:continuationSeparator/></w:r>
  </w:p>
 </w:footnote>
 <w:footnote w:id="1">
  <w:p>
   <w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr>
   <w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteRef/></w:r>
   <w:r><w:t xml:space="preserve"> </w:t></w:r>
   <w:r><w:t>It is 1.02, or about 100% &amp; more.</w:t></w:r>
  </w:p>
 </w:footnote>
</w:footnotes>
</parts>
