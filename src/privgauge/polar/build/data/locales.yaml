# Where people live. Phone numbers come from ranges set aside for fiction, and streets are invented.
# Each town is drawn with its own postcodes and dialling code.
en_US:
  country: the United States
  currency: USD
  date_format: "{month} {day}, {year}"
  street: "{street_name} <Street|Avenue|Drive|Court>"
  address: "{110..980} {street}, {city}, {postcode}"
  towns:
    - {city: Columbus, region: Ohio, postcode: "OH 432{10..29}", phone: "+1 614 555 01{##}"}
    - {city: Portland, region: Oregon, postcode: "OR 972{10..25}", phone: "+1 503 555 01{##}"}
    - {city: Tucson, region: Arizona, postcode: "AZ 857{10..19}", phone: "+1 520 555 01{##}"}
    - {city: Milwaukee, region: Wisconsin, postcode: "WI 532{10..28}", phone: "+1 414 555 01{##}"}
en_GB:
  country: the United Kingdom
  currency: GBP
  street: "{street_name} <Road|Lane|Close|Terrace>"
  address: "{11..140} {street}, {city} {postcode}"
  towns:
    - {city: Leeds, region: England, postcode: "LS{6..17} {1..9}<AB|DN|PT|RW>", phone: "+44 113 496 0{###}"}
    - {city: Bristol, region: England, postcode: "BS{3..16} {1..9}<EH|JQ|NU|TX>", phone: "+44 117 496 0{###}"}
    - {city: Glasgow, region: Scotland, postcode: "G{11..15} {1..9}<BD|HL|QS|WY>", phone: "+44 141 496 0{###}"}
    - {city: Cardiff, region: Wales, postcode: "CF<11|14|23|24> {1..9}<AF|GJ|LP|SZ>", phone: "+44 29 2018 0{###}"}
en_IE:
  country: Ireland
  currency: EUR
  street: "{street_name} <Road|Park|Grove|Crescent>"
  address: "{11..120} {street}, {city}, {postcode}"
  towns:
    - {city: Galway, region: Ireland, postcode: "H91 <K|P|W|X>{#}<C|D|F|R>{#}", phone: "+353 89 011 0{###}"}
    - {city: Limerick, region: Ireland, postcode: "V94 <A|E|N|T>{#}<H|K|V|Y>{#}", phone: "+353 89 011 0{###}"}
    - {city: Waterford, region: Ireland, postcode: "X91 <C|F|R|Y>{#}<A|N|P|W>{#}", phone: "+353 89 011 0{###}"}
en_AU:
  country: Australia
  currency: AUD
  street: "{street_name} <Street|Parade|Road|Circuit>"
  address: "{11..190} {street}, {city} {postcode}"
  towns:
    - {city: Wollongong, region: New South Wales, postcode: NSW 2500, phone: "+61 2 5550 {####}"}
    - {city: Geelong, region: Victoria, postcode: VIC 3220, phone: "+61 3 5550 {####}"}
    - {city: Toowoomba, region: Queensland, postcode: QLD 4350, phone: "+61 7 5550 {####}"}
    - {city: Fremantle, region: Western Australia, postcode: WA 6160, phone: "+61 8 5550 {####}"}
fr_CA:
  country: Canada
  currency: CAD
  date_format: "{month} {day}, {year}"
  street: "<rue|avenue|boulevard> {street_name}"
  address: "{110..980} {street}, {city}, {postcode}"
  towns:
    - {city: Montreal, region: Quebec, postcode: "QC H2<J|K|L|S> {1..4}<A|B|E|G>{1..9}", phone: "+1 514 555 01{##}"}
    - {city: Sherbrooke, region: Quebec, postcode: "QC J1<E|G|H|J> {1..4}<C|K|M|R>{1..9}", phone: "+1 819 555 01{##}"}
    - {city: Laval, region: Quebec, postcode: "QC H7<G|M|N|T> {1..4}<H|P|S|V>{1..9}", phone: "+1 450 555 01{##}"}
de_DE:
  country: Germany
  currency: EUR
  street: "{street_name}<straße|weg|allee>"
  address: "{street} {11..120}, {postcode} {city}"
  towns:
    - {city: Hamburg, region: Germany, postcode: "<20251|22083|22303|22765>", phone: "+49 40 66969{###}"}
    - {city: Frankfurt, region: Germany, postcode: "<60316|60385|60487|60594>", phone: "+49 69 90009{###}"}
    - {city: Berlin, region: Germany, postcode: "<10245|10437|12047|13353>", phone: "+49 30 23125{###}"}
fr_FR:
  country: France
  currency: EUR
  street: "<rue|avenue|impasse> {street_name}"
  address: "{11..120} {street}, {postcode} {city}"
  towns:
    - {city: Nantes, region: France, postcode: "44<0|1|2|3>00", phone: "+33 6 39 98 {##} {##}"}
    - {city: Toulouse, region: France, postcode: "31<0|2|4|5>00", phone: "+33 6 39 98 {##} {##}"}
    - {city: Grenoble, region: France, postcode: "38<0|1>00", phone: "+33 6 39 98 {##} {##}"}
