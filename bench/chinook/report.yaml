kind: source
name: chinook
url: !env CHINOOK_URL
username: !env CHINOOK_USERNAME
password: !env CHINOOK_PASSWORD
allowedTables: [InvoiceLine, Invoice, Customer, Employee, Track, Album, Artist, Genre, MediaType]
---
kind: report
name: music
source: chinook
definition:
  table: InvoiceLine
  joins:
    - { table: Invoice, match: { InvoiceId: InvoiceId } }
    - { table: Customer, match: { CustomerId: Invoice.CustomerId } }
    - { table: Employee, match: { EmployeeId: Customer.SupportRepId } }
    - { table: Track, match: { TrackId: TrackId } }
    - { table: Album, match: { AlbumId: Track.AlbumId } }
    - { table: Artist, match: { ArtistId: Album.ArtistId } }
    - { table: Genre, match: { GenreId: Track.GenreId } }
    - { table: MediaType, match: { MediaTypeId: Track.MediaTypeId } }
  time: { column: Invoice.InvoiceDate }
  metrics:
    revenue:
      label: { en: Revenue, zh: 销售额 }
      synonyms: [sales, selling, 收入]
      aggregate: sum
      column: UnitPrice
      times: Quantity
      unit: USD
    units:
      label: { en: Tracks sold, zh: 销量 }
      synonyms: [units sold, quantity]
      aggregate: sum
      column: Quantity
    invoices:
      label: { en: Invoices, zh: 订单数 }
      synonyms: [orders, 订单]
      aggregate: countDistinct
      column: InvoiceId
    customers:
      label: { en: Customers, zh: 客户数 }
      synonyms: [buyers, 客户]
      qualifiers: [bought]
      aggregate: countDistinct
      column: Invoice.CustomerId
    average_invoice:
      label: { en: Average invoice value, zh: 客单价 }
      synonyms: [average order value]
      aggregate: ratio
      numerator: revenue
      denominator: invoices
      unit: USD
    average_price:
      label: { en: Average price, zh: 平均单价 }
      aggregate: average
      column: UnitPrice
      unit: USD
  dimensions:
    country:
      label: { en: Country, zh: 国家 }
      column: Invoice.BillingCountry
      values:
        {
          USA: [United States, 美国],
          United Kingdom: [UK, 英国],
          Germany: [德国],
          Canada: [加拿大],
        }
    city: { label: { en: City, zh: 城市 }, column: Invoice.BillingCity }
    genre: { label: { en: Genre, zh: 流派 }, column: Genre.Name, values: { Rock: [摇滚] } }
    artist: { label: { en: Artist, zh: 艺人 }, synonyms: [band], column: Artist.Name }
    album: { label: { en: Album, zh: 专辑 }, column: Album.Title }
    track:
      { label: { en: Track, zh: 曲目 }, synonyms: [song], column: Track.Name, key: Track.TrackId }
    media_type: { synonyms: [format], column: MediaType.Name }
    rep: { label: Sales rep, synonyms: [support rep, employee], column: Employee.LastName }
---
kind: agent
name: Music Store
source: chinook
reports: [music]
